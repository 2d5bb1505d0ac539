"""A way back from any call: copy the unsaved work before it, and see afterwards what is gone."""
