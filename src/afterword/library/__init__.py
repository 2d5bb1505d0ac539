"""The way in from Python, for what the commands do: lessons, a review, and the feedback tiers."""
