"""What stands in for a router model, in English, French and Russian: narrow patterns that rarely misfire."""
