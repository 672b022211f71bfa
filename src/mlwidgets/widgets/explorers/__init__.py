"""The explorers, as users call them."""
