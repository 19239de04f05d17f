"""What the training of every model shares: its options, the loop, the export and the model card."""
