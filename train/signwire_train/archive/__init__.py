"""A user's own labelled video: brought in, tracked once, split by signer, and mined for fingerspelling."""
