"""A case's inputs can be looked at without running it."""

from perckit.checking.running import cases


def test_a_tensor_that_is_written_out_is_read_without_torch(monkeypatch):
    monkeypatch.setitem(cases.LIBRARIES, "torch", "not_installed")
    case = "X = torch.tensor([[2, 3]], dtype=torch.float64)\nf(X, eta=0.5)"
    found = cases.arguments(case)
    assert (found["X"].tolist(), found["eta"]) == ([[2, 3]], 0.5)
    assert all("torch.tensor" in varied for varied in cases.variations(case, "X"))
