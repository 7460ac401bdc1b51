"""How far a model can be trusted: schemes, scores, intervals, explanation and verdict."""
