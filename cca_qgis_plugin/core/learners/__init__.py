"""The catalogue of models, a file for each, and the predictors that they yield."""
