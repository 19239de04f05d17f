# The station's channels: see docs/settings.md. Ingest gets the variables of the secret `sources`, and the captioner
# those of `tokens`, which is the place for an output's address.
channels:
  - name: main
    source: {env: MAIN_SOURCE}
