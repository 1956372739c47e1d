"""The report on a model that predicts a rate per unit of exposure."""
