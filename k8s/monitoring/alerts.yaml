# Each alert has an entry in docs/troubleshooting.md, and a case in alerts_test.yaml.
# critical: viewers are without captions or picture now. warning: they soon could be, or get worse ones.
groups:
  - name: signwire-viewers
    rules:
      - alert: SignwireFeedDown
        expr: max by (channel) (signwire_feed_up) == 0
        for: 30s
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.channel }} gets no video from its source"
          runbook: docs/troubleshooting.md#signwirefeeddown

      - alert: SignwireOutputDown
        expr: max by (channel, output) (signwire_output_up) == 0 and on (channel) max by (channel) (signwire_feed_up) == 1
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.channel }} does not reach its output {{ $labels.output }}"
          runbook: docs/troubleshooting.md#signwireoutputdown

      - alert: SignwireCaptionsDown
        expr: max by (channel) (signwire_notice{notice="captions-down"}) == 1
        for: 30s
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.channel }} has a picture and no captions"
          runbook: docs/troubleshooting.md#signwirecaptionsdown

      - alert: SignwireCaptionsSuspended
        expr: max by (channel) (avg_over_time(signwire_notice{notice="overloaded"}[2m])) > 0.25
        for: 30s
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.channel }}'s tracker is too slow to caption"
          runbook: docs/troubleshooting.md#signwirecaptionssuspended

      - alert: SignwireCaptionsHeld
        expr: max by (channel) (signwire_notice{notice="held"}) == 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.channel }}'s captions have been held for 15 minutes"
          runbook: docs/troubleshooting.md#signwirecaptionsheld

      - alert: SignwireCaptionsLate
        expr: histogram_quantile(0.95, sum by (channel, le) (rate(signwire_final_latency_seconds_bucket[5m]))) > 2
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "More than 1 in 20 of {{ $labels.channel }}'s final captions take over 2 s"
          runbook: docs/troubleshooting.md#signwirecaptionslate

      - alert: SignwireVideoLate
        expr: histogram_quantile(0.95, sum by (instance, le) (rate(signwire_video_latency_seconds_bucket[5m]))) > 0.1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "More than 1 in 20 frames take over 100 ms to reach {{ $labels.instance }}'s viewers"
          runbook: docs/troubleshooting.md#signwirevideolate

  - name: signwire-reading
    rules:
      - alert: SignwireNoSigner
        expr: max by (channel) (signwire_signer_present) == 0 and max by (channel) (signwire_feed_up) == 1
        for: 15m
        labels: {severity: info}
        annotations:
          summary: "{{ $labels.channel }} has had no signer for 15 minutes"
          runbook: docs/troubleshooting.md#signwirenosigner

      # 9,000 poses are 5 to 10 minutes of signing.
      - alert: SignwireSigningNotCaptioned
        expr: |
          sum by (channel) (increase(signwire_poses_total{signer="signing"}[15m])) > 9000
          unless sum by (channel) (increase(signwire_cue_confidence_count[15m])) > 0
          unless max by (channel) (max_over_time(signwire_notice{notice="held"}[15m])) == 1
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.channel }} has had minutes of signing and no caption"
          runbook: docs/troubleshooting.md#signwiresigningnotcaptioned

      - alert: SignwireConfidenceLow
        expr: |
          sum by (channel) (increase(signwire_cue_confidence_sum[15m]))
            / (sum by (channel) (increase(signwire_cue_confidence_count[15m])) >= 20) < 0.6
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.channel }}'s captions are barely sure enough to show"
          runbook: docs/troubleshooting.md#signwireconfidencelow

      - alert: SignwireAbilityLost
        expr: max by (channel, stage, ability) (signwire_ability_lost) == 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.channel }} is captioned without {{ $labels.ability }}"
          runbook: docs/troubleshooting.md#signwireabilitylost

  - name: signwire-fleet
    rules:
      # The scene stage is optional.
      - alert: SignwireNoReplica
        expr: |
          absent(signwire_replica_info{stage="ingest"}) or absent(signwire_replica_info{stage="tracker"})
          or absent(signwire_replica_info{stage="fsdetect"}) or absent(signwire_replica_info{stage="translator"})
          or absent(signwire_replica_info{stage="captioner"})
        for: 30s
        labels: {severity: critical}
        annotations:
          summary: "No replica of {{ $labels.stage }} answers"
          runbook: docs/troubleshooting.md#signwirenoreplica

      - alert: SignwireReplicaDown
        expr: max by (instance) (up{job="signwire"}) == 0
        for: 3m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} does not answer"
          runbook: docs/troubleshooting.md#signwirereplicadown

      - alert: SignwireNATSUnreachable
        expr: max by (instance) (signwire_nats_connected) == 0
        for: 30s
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} is not connected to NATS"
          runbook: docs/troubleshooting.md#signwirenatsunreachable

      - alert: SignwireChannelUnowned
        expr: max by (channel, stage) (signwire_lease_unowned) == 1
        for: 30s
        labels: {severity: critical}
        annotations:
          summary: "No {{ $labels.stage }} has room for {{ $labels.channel }}"
          runbook: docs/troubleshooting.md#signwirechannelunowned

      - alert: SignwireNoSpareCapacity
        expr: |
          sum by (stage) (signwire_lease_held)
            > sum by (stage) (signwire_lease_capacity) - max by (stage) (signwire_lease_capacity)
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "The loss of one {{ $labels.stage }} would leave a channel without one"
          runbook: docs/troubleshooting.md#signwirenosparecapacity

      - alert: SignwireLeaseFlapping
        expr: sum by (channel, stage) (increase(signwire_lease_takes_total[10m])) > 5
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.channel }}'s {{ $labels.stage }} keeps changing owner"
          runbook: docs/troubleshooting.md#signwireleaseflapping

      # The scene stage keeps only the newest backdrop, so its queue is often full.
      - alert: SignwireQueueFilling
        expr: max by (instance, channel, queue) (signwire_queue_depth{queue!="backdrop"} / signwire_queue_capacity) > 0.8
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.channel }}'s {{ $labels.queue }} queue in {{ $labels.instance }} is nearly full"
          runbook: docs/troubleshooting.md#signwirequeuefilling

      # Work that is shed on purpose, and what one viewer loses or sends, are left out.
      - alert: SignwireMessagesLost
        expr: |
          sum by (channel, kind, reason) (rate(signwire_drops_total{
            reason=~"queue_full|unsent|malformed|awaiting_keyframe|stale|delay", kind!~"backdrop|description|report"}[2m])) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.channel }} keeps losing {{ $labels.kind }} messages: {{ $labels.reason }}"
          runbook: docs/troubleshooting.md#signwiremessageslost

      - alert: SignwireViewersNearLimit
        expr: sum by (instance) (signwire_viewers) > 800
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has over 800 of the 1,000 viewers that it takes"
          runbook: docs/troubleshooting.md#signwireviewersnearlimit

      - alert: SignwireClockSkew
        expr: max(signwire_clock_skew_seconds) > 0.1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Two hosts' clocks are over 100 ms apart
          runbook: docs/troubleshooting.md#signwireclockskew
