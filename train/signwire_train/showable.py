"""The confidence from which a word is good enough to show. A test in internal/confidence holds it to Go's."""

SHOWABLE = 0.5
