"""Downloads files of one revision of a model on the Hugging Face hub: hub.py REPOSITORY REVISION DIR FILE..."""

import logging
import re
import sys

from huggingface_hub import hf_hub_download


class WithoutAddresses(logging.Formatter):
    """Leaves addresses out of messages, because HF_ENDPOINT may hold a secret."""

    def format(self, record: logging.LogRecord) -> str:
        return re.sub(r"https?://\S+", "the hub", super().format(record))


def main() -> None:
    repository, revision, folder, *files = sys.argv[1:]
    log = logging.getLogger("huggingface_hub")
    for handler in log.handlers:
        handler.setFormatter(WithoutAddresses())
    for name in files:
        try:
            hf_hub_download(repository, name, revision=revision, local_dir=folder, token=False)
        except Exception as error:
            # For a hub that cannot be reached, the error says only that the file is not in the cache.
            log.error("%s: %s", name, error.__cause__ or error)
            sys.exit(1)


if __name__ == "__main__":
    main()
