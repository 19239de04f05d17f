"""Training, model export and measurement for signwire."""
