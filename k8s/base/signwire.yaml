# The station's channels: see docs/settings.md. Ingest gets the variables of the secret `sources`, and the captioner
# those of `tokens`.
channels:
  - name: main
    source: {env: MAIN_SOURCE}
