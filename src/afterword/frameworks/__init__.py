"""Read the results of agent frameworks by their shape. None of them is imported."""
