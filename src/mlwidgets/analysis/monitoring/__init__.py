"""How a model stands up on later rows: their drift, and its scores on them."""
