"""Makes a library load, once for all kernels, the parts that it otherwise loads on first use.

Each entry applies only if the course's own notebooks import that library.
"""

FIRST_USE = {
    "perckit": "from perckit.checking.expectations.key_files import public_keys; public_keys()",
    "torch": """
import torch
values = torch.zeros(2, dtype=torch.float64, requires_grad=True)
optimizer = torch.optim.SGD([values], lr=0.1)
for (row,) in torch.utils.data.DataLoader(torch.utils.data.TensorDataset(torch.ones(1, 2))):
    optimizer.zero_grad()
    (row * values).mean().backward()
    optimizer.step()
repr(values)
# A quarter of a small training step goes on naming its parts, for a profiler that is off.
torch.profiler.record_function.__enter__ = lambda self: self
torch.profiler.record_function.__exit__ = lambda *_: None
""",
    "matplotlib": """
import io, matplotlib.figure
axes = matplotlib.figure.Figure().subplots()
axes.contourf([[0, 1], [1, 2]])
axes.scatter([0], [0], label="$x_1$")
axes.legend().figure.savefig(io.BytesIO(), format="png")
""",
    "matplotlib.pyplot": "import matplotlib.pyplot as plt; plt.plot([0, 1]); plt.show()",
    "IPython": "raise NotImplementedError",
}
