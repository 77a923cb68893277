"""Files and other libraries' objects, to a Song and back."""
