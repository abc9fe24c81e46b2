"""The mathematics: small pure functions, to be read beside the formulas."""
