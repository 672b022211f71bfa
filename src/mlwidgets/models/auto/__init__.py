"""The models that ``model="auto"`` chooses from, and what it makes of them."""
