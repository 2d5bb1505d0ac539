"""Have a language model word lessons: the evidence that it gets, and the check on its answer."""
