"""The data, plots and widgets of the perceptron lessons. Only a course that uses them packs them.

Notebooks import these modules straight from perckit, as `perckit.data` or `perckit.plots.digits`,
and a bundle holds them there. They import each other relatively, which works in either place.
"""
