"""One exercise of each kind of answer. Only the function in physics.py needs cases."""

from perclib.exercises import Case, Exercise, Mistake

EXERCISES = [
    Exercise(
        name="period",
        defines=["timings"],
        hints=["Arithmetic on two columns works row by row."],
    ),
    Exercise(
        name="means",
        hints=["`groupby` gathers the rows that share a value."],
        mistakes=[
            Mistake("sum", "Your periods are totals. Each should be a mean.", {"mean(": "sum("})
        ],
    ),
    Exercise(name="line", defines=["slope", "intercept"], hints=["Read `help(np.polyfit)`."]),
    Exercise(
        name="gravity",
        cases=[Case("A slope", "gravity(slope)", slope=slope) for slope in (4.0, 24.3)],
        hidden=[Case("Another", "gravity(slope)", slope=1.59)],
        hints=["Square the formula for `T`, and see what multiplies `L`."],
    ),
    Exercise(name="error", hints=["Divide the difference by the true value."]),
    Exercise(name="fit_plot", plot=True, hints=["`plt.scatter` draws points; `plt.plot` a line."]),
    Exercise(name="sensitivity", hints=["Solve for `g` on paper, then use `sympy.diff`."]),
    Exercise(name="late_watch", quiz=["a", "b", "c"], hints=["What is the sign of `sensitivity`?"]),
]
