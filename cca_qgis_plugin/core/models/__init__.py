"""The final models: training them, their intervals and reach, and predicting with them."""
