"""Mistakes in the training loop, whichever loss it descends. Each edits the loop's first style."""

from perclib.exercises import Mistake

_LINE = "\n            "
_ONES = "torch.ones(n, 1, dtype=torch.float64)"
_ZEROS = "torch.zeros(p + 1, dtype=torch.float64, requires_grad=True)"
_CLEAR = f"{_LINE}optimizer.zero_grad()"
_STEP = f"{_LINE}optimizer.step()"
_RETURN = "\n    return w.detach().numpy()"
_SUMMED = {"loss.backward()": "loss.sum().backward()"}
_SINGLE_WEIGHTS = {_ZEROS: "torch.zeros(p + 1, requires_grad=True)"}

SETTING_UP = [
    Mistake(
        "ones-left-out",
        "You return one weight too few: there is no bias. What has to be joined to the rows so "
        "that one of the weights can play that part?",
        {"TensorDataset(X_tilde,": "TensorDataset(X,", "p + 1": "p"},
    ),
    Mistake(
        "bias-last",
        "The numbers are right but their order is not: your bias comes last. In this lesson the "
        "column of ones goes first.",
        {f"[{_ONES}, X]": f"[X, {_ONES}]"},
    ),
    Mistake(
        "ones-not-a-column",
        "Your ones do not fit beside the rows. They must form a column, with two axes and an "
        "entry for each row, and be joined on along the axis that counts the columns. Section 1 "
        "joins two tensors side by side.",
        {"ones(n, 1,": "ones(n,"},
        also=[{"ones(n, 1,": "ones(1, n,"}, {", dim=1)": ")"}],
    ),
    Mistake(
        "bias-never-updated",
        "Your bias stays at zero while the other weights move. Look at the column that it "
        "multiplies: what should that column hold?",
        {"torch.ones(": "torch.zeros("},
    ),
    Mistake(
        "bias-twice",
        "Your bias moves twice as far as it should. It is already one of the weights, and meets "
        "the column of ones, so the score needs no separate term for it.",
        {"x @ w": "x @ w + w[0]"},
    ),
    Mistake(
        "bias-not-returned",
        "You train a bias but leave it out of the result. Return all p + 1 numbers, bias first.",
        {".numpy()": ".numpy()[1:]"},
    ),
    Mistake(
        "start-not-zero",
        "Your weights do not start at zero: they start at ones, or at random numbers.",
        {"torch.zeros(": "torch.ones("},
        also=[{"torch.zeros(": "torch.randn("}, {"torch.zeros(": "torch.rand("}],
    ),
    Mistake(
        "weights-not-tracked",
        "The loss has no graph behind it, so `backward` has nothing to follow. Either the weights "
        "never asked for a gradient, or the loss was rebuilt from plain numbers on the way "
        "(`.item()`, `.detach()`, a new `torch.tensor`).",
        {", requires_grad=True": ""},
    ),
    Mistake(
        "weights-not-a-leaf",
        "The optimiser needs the very tensor that was created with `requires_grad`. Converting or "
        "reshaping it afterwards makes a new tensor, computed from the first.",
        {_ZEROS: "torch.zeros(p + 1, requires_grad=True).double()"},
    ),
    Mistake(
        "mixed-precision",
        "A product needs both sides in the same precision. The rows are float64, but torch makes "
        "new tensors float32 unless you say otherwise.",
        _SINGLE_WEIGHTS,
        also=[
            _SINGLE_WEIGHTS | {"x @ w": "torch.dot(x[0], w)"},
            _SINGLE_WEIGHTS | {"x @ w": "x @ w[:, None]"},
        ],
    ),
    Mistake(
        "single-precision",
        "Your weights are float32, which keeps only about seven digits. This exercise works in "
        "float64, as NumPy does.",
        _SINGLE_WEIGHTS | {"x @ w": "x.float() @ w"},
    ),
    Mistake(
        "two-features-only",
        "Your code works only for rows with two features. Take the number of weights from the "
        "shape of `X`.",
        {"p + 1": "3"},
        also=[{"p + 1": "3", "x @ w": "torch.dot(x[0], w)"}],
    ),
    Mistake(
        "shapes-do-not-fit",
        "The two sides of your product do not fit. The loader hands over a batch of one row, of "
        "shape (1, p + 1) if it has its column of ones, and each column needs one weight. A batch "
        "is a matrix, so the order of the two sides matters too. Print both shapes.",
        {"p + 1": "p"},
        also=[{"x @ w": "w @ x"}, {"x @ w": "torch.dot(x, w)"}],
    ),
    Mistake(
        "weights-not-in-a-list",
        "An optimiser looks after a collection of tensors, even when there is only one of them.",
        {"SGD([w],": "SGD(w,"},
    ),
    Mistake(
        "rows-and-labels-not-paired",
        "Your loader does not hand out a row and its label together. Section 3 shows what pairs "
        "them up before they reach the loader.",
        {"TensorDataset(X_tilde, y)": "X_tilde"},
        also=[{"TensorDataset(X_tilde, y)": "(X_tilde, y)"}],
    ),
    Mistake(
        "rows-shuffled",
        "Your loader shuffles the rows. That is often wise, but here they must be visited in the "
        "order given, so that everyone's result is the same.",
        {"shuffle=False": "shuffle=True"},
    ),
    Mistake(
        "one-step-an-epoch",
        "You take one step for a whole set of rows. Here the weights move after every single "
        "row, and the next row sees the new weights.",
        {"batch_size=1": "batch_size=n"} | _SUMMED,
        also=[
            {"batch_size=1": "batch_size=n", "loss.backward()": "loss.mean().backward()"},
        ],
    ),
    Mistake(
        "eta-left-out",
        "The size of your steps does not depend on `eta`. Does the optimiser ever get to see it?",
        {"lr=eta": "lr=0.1"},
        also=[{", lr=eta": ""}, {"lr=eta": "lr=0.01"}, {"lr=eta": "lr=1.0"}, {"lr=eta": "lr=0.03"}],
    ),
    Mistake(
        "not-plain-sgd",
        "Your optimiser carries a memory of earlier gradients, as Adam and momentum do. Use plain "
        "stochastic gradient descent.",
        {"optim.SGD": "optim.Adam"},
        also=[{"lr=eta": "lr=eta, momentum=0.9"}],
    ),
]

STEPPING = [
    Mistake(
        "no-zero-grad",
        "Your first step is right, but later ones still carry the gradients of earlier rows. "
        "`backward` adds to `.grad`; it does not replace it.",
        {_CLEAR: ""},
    ),
    Mistake(
        "zero-grad-once-an-epoch",
        "You clear the gradient once an epoch, so within an epoch it piles up from row to row. "
        "How often should it be cleared?",
        {_CLEAR: "", "for x, label": "optimizer.zero_grad()\n        for x, label"},
    ),
    Mistake(
        "no-step-taken",
        "The weights never leave zero, and no optimiser takes a step. Is `step` called, with its "
        "brackets? If it is under an `if`, is it reached on the first row, whose score is exactly "
        "zero?",
        {_STEP: ""},
    ),
    Mistake(
        "step-without-gradient",
        "When the optimiser steps, what it looks after has no gradient, so the weights stay at "
        "zero. Is `backward` called before the step, with nothing cleared between them? Was the "
        "optimiser given the weights?",
        {f"{_LINE}loss.backward()": ""},
    ),
    Mistake(
        "step-outside-row-loop",
        "Only the last row of each epoch moves your weights. Check the indentation: which lines "
        "belong inside the loop over rows?",
        {_STEP: "\n        optimizer.step()"},
    ),
    Mistake(
        "weights-changed-while-tracked",
        "You change the weights yourself while autograd is recording them. Leave that to the "
        "optimiser, which does it with the recording switched off.",
        {"optimizer.step()": "w -= eta * w.grad"},
    ),
    Mistake(
        "update-made-twice",
        "Each step is twice as long as it should be. `step` moves the weights for you, so they "
        "need no update of your own, and one `backward` is enough.",
        {"optimizer.step()": "optimizer.step(); w.data -= eta * w.grad"},
    ),
    Mistake(
        "eta-applied-twice",
        "Your steps are scaled by `eta` twice. The optimiser multiplies the gradient by its "
        "learning rate, so the loss should not.",
        {"loss.backward()": "(eta * loss).backward()"},
    ),
    Mistake(
        "loss-divided-by-n",
        "Your steps are too short by a factor of the number of rows. Each step descends the loss "
        "of one row, with nothing to average over.",
        {"loss.backward()": "(loss / n).backward()"},
    ),
    Mistake(
        "climbs-the-loss",
        "Your weights move uphill: the loss has the wrong overall sign. The optimiser already "
        "subtracts the gradient, so hand it something that should be small.",
        {"loss.backward()": "(-loss).backward()"},
    ),
    Mistake(
        "label-left-out",
        "Your weights come out the same whatever the labels are. Either the label never reaches "
        "the loss, or it enters twice and the two cancel.",
        {"m = label * s": "m = s"},
    ),
    Mistake(
        "elementwise-product",
        "`backward` needs a single number, and was given several. Do you call it on the loss? Is "
        "the score a sum over the features, or still one product for each?",
        {"x @ w": "x * w"},
    ),
    Mistake(
        "all-rows-for-one",
        "Your loss has a number for each of several rows, and `backward` needs just one. `y` and "
        "`X_tilde` hold the whole set: inside the loop, use the one row and label that the loader "
        "hands you, in batches of one.",
        {"m = label * s": "m = y * s"},
    ),
    Mistake(
        "epochs-ignored",
        "Your result is the same whatever `n_epochs` says. Is there a loop over epochs that uses "
        "it? Are the weights made before that loop, and returned only after it?",
        {"range(n_epochs)": "range(1)"},
        also=[{"range(n_epochs)": "range(10)"}, {"range(n_epochs)": "range(30)"}],
    ),
    Mistake(
        "epochs-off-by-one",
        "You make one pass too few or too many. Count the values that your `range` yields.",
        {"range(n_epochs)": "range(1, n_epochs)"},
        also=[{"range(n_epochs)": "range(n_epochs + 1)"}],
    ),
    Mistake(
        "return-in-row-loop",
        "Your function stops after the very first row. Look for a `break`, or for a `return` "
        "that is indented so far that it stands inside the loop.",
        {_RETURN: f"{_LINE}return w.detach().numpy()"},
        also=[{_RETURN: f"{_LINE}return w"}],
    ),
]

RETURNING = [
    Mistake(
        "returns-a-tensor",
        "The numbers are right, but they are still in a tensor. The exercise asks for a NumPy "
        "array.",
        {".detach().numpy()": ""},
    ),
    Mistake(
        "numpy-without-detach",
        "NumPy cannot take a tensor that autograd is still following. For the score and the loss, "
        "use torch's own functions. For the result, section 2 shows how to cut a tensor loose.",
        {".detach().numpy()": ".numpy()"},
    ),
    Mistake(
        "weights-have-an-extra-axis",
        "The numbers are right, but they stand in a matrix. Return a vector of shape (p + 1,).",
        {".numpy()": ".numpy()[:, None]"},
        also=[{".numpy()": ".numpy()[None]"}],
    ),
    Mistake(
        "returns-the-gradient",
        "You return the last gradient, and not the weights.",
        {"w.detach()": "w.grad"},
    ),
]

LOOP_MISTAKES = [*SETTING_UP, *STEPPING, *RETURNING]
