"""How well the models predict: schemes, scores, tuning, explanation and the verdict."""
