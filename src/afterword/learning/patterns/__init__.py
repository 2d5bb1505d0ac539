"""Find the troubles that several runs share, and keep what people decided about them."""
