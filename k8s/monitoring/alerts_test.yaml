# promtool test rules k8s/monitoring/alerts_test.yaml
rule_files: [alerts.yaml]
evaluation_interval: 30s

tests:
  - name: "SignwireFeedDown: a feed that stays down, and not one that reconnects or has moved to another replica"
    interval: 1m
    input_series:
      - {series: 'signwire_feed_up{channel="news"}', values: 1 0x5}
      - {series: 'signwire_feed_up{channel="sport"}', values: 1 0 1x5}
      - {series: 'signwire_feed_up{channel="board", instance="a"}', values: 0x6}
      - {series: 'signwire_feed_up{channel="board", instance="b"}', values: 1x6}
    alert_rule_test:
      - {alertname: SignwireFeedDown, eval_time: 1m, exp_alerts: []}
      - alertname: SignwireFeedDown
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: critical, channel: news}
            exp_annotations: {summary: "news gets no video from its source", runbook: "docs/troubleshooting.md#signwirefeeddown"}

  - name: "SignwireOutputDown: for longer than a delay takes to fill, and not for want of a feed"
    interval: 1m
    input_series:
      - {series: 'signwire_output_up{channel="news", output="1"}', values: 0 0 1x4}
      - {series: 'signwire_output_up{channel="news", output="2"}', values: 0x6}
      - {series: 'signwire_feed_up{channel="news"}', values: 1x6}
      - {series: 'signwire_output_up{channel="sport", output="1"}', values: 0x6}
      - {series: 'signwire_feed_up{channel="sport"}', values: 0x6}
    alert_rule_test:
      - {alertname: SignwireOutputDown, eval_time: 90s, exp_alerts: []}
      - alertname: SignwireOutputDown
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: critical, channel: news, output: "2"}
            exp_annotations: {summary: "news does not reach its output 2", runbook: "docs/troubleshooting.md#signwireoutputdown"}

  - name: "SignwireCaptionsDown: any replica's viewers, once for the channel"
    interval: 1m
    input_series:
      - {series: 'signwire_notice{channel="news", notice="captions-down", instance="a"}', values: 0 1x5}
      - {series: 'signwire_notice{channel="news", notice="captions-down", instance="b"}', values: 0x6}
      - {series: 'signwire_notice{channel="sport", notice="live"}', values: 1x6}
    alert_rule_test:
      - {alertname: SignwireCaptionsDown, eval_time: 1m, exp_alerts: []}
      - alertname: SignwireCaptionsDown
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: critical, channel: news}
            exp_annotations: {summary: "news has a picture and no captions", runbook: "docs/troubleshooting.md#signwirecaptionsdown"}

  - name: "SignwireCaptionsSuspended: an overload that comes and goes"
    interval: 1m
    input_series:
      - {series: 'signwire_notice{channel="news", notice="overloaded"}', values: 0 0 1 0 1 0 1}
      - {series: 'signwire_notice{channel="sport", notice="overloaded"}', values: 0x6}
    alert_rule_test:
      - {alertname: SignwireCaptionsSuspended, eval_time: 1m, exp_alerts: []}
      - alertname: SignwireCaptionsSuspended
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: critical, channel: news}
            exp_annotations: {summary: "news's tracker is too slow to caption", runbook: "docs/troubleshooting.md#signwirecaptionssuspended"}

  - name: "SignwireCaptionsHeld: a hold that was forgotten"
    interval: 1m
    input_series:
      - {series: 'signwire_notice{channel="news", notice="held"}', values: 1x20}
      - {series: 'signwire_notice{channel="sport", notice="held"}', values: 1x10 0x10}
    alert_rule_test:
      - {alertname: SignwireCaptionsHeld, eval_time: 14m, exp_alerts: []}
      - alertname: SignwireCaptionsHeld
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: warning, channel: news}
            exp_annotations: {summary: "news's captions have been held for 15 minutes", runbook: "docs/troubleshooting.md#signwirecaptionsheld"}

  - name: "SignwireCaptionsLate: 1 in 10 late, and not 1 in 50"
    interval: 1m
    input_series:
      - {series: 'signwire_final_latency_seconds_bucket{channel="news", le="2"}', values: 0+45x30}
      - {series: 'signwire_final_latency_seconds_bucket{channel="news", le="5"}', values: 0+50x30}
      - {series: 'signwire_final_latency_seconds_bucket{channel="news", le="+Inf"}', values: 0+50x30}
      - {series: 'signwire_final_latency_seconds_bucket{channel="sport", le="2"}', values: 0+49x30}
      - {series: 'signwire_final_latency_seconds_bucket{channel="sport", le="5"}', values: 0+50x30}
      - {series: 'signwire_final_latency_seconds_bucket{channel="sport", le="+Inf"}', values: 0+50x30}
    alert_rule_test:
      - {alertname: SignwireCaptionsLate, eval_time: 4m, exp_alerts: []}
      - alertname: SignwireCaptionsLate
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, channel: news}
            exp_annotations: {summary: "More than 1 in 20 of news's final captions take over 2 s", runbook: "docs/troubleshooting.md#signwirecaptionslate"}

  - name: "SignwireVideoLate: the one slow replica"
    interval: 1m
    input_series:
      - {series: 'signwire_video_latency_seconds_bucket{instance="a", le="0.1"}', values: 0+900x30}
      - {series: 'signwire_video_latency_seconds_bucket{instance="a", le="0.2"}', values: 0+1500x30}
      - {series: 'signwire_video_latency_seconds_bucket{instance="a", le="+Inf"}', values: 0+1500x30}
      - {series: 'signwire_video_latency_seconds_bucket{instance="b", le="0.1"}', values: 0+1490x30}
      - {series: 'signwire_video_latency_seconds_bucket{instance="b", le="0.2"}', values: 0+1500x30}
      - {series: 'signwire_video_latency_seconds_bucket{instance="b", le="+Inf"}', values: 0+1500x30}
    alert_rule_test:
      - {alertname: SignwireVideoLate, eval_time: 4m, exp_alerts: []}
      - alertname: SignwireVideoLate
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations: {summary: "More than 1 in 20 frames take over 100 ms to reach a's viewers", runbook: "docs/troubleshooting.md#signwirevideolate"}

  - name: "SignwireNoSigner: only while there is a picture"
    interval: 1m
    input_series:
      - {series: 'signwire_signer_present{channel="news"}', values: 0x20}
      - {series: 'signwire_feed_up{channel="news"}', values: 1x20}
      - {series: 'signwire_signer_present{channel="sport"}', values: 0x20}
      - {series: 'signwire_feed_up{channel="sport"}', values: 0x20}
    alert_rule_test:
      - {alertname: SignwireNoSigner, eval_time: 14m, exp_alerts: []}
      - alertname: SignwireNoSigner
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: info, channel: news}
            exp_annotations: {summary: "news has had no signer for 15 minutes", runbook: "docs/troubleshooting.md#signwirenosigner"}

  - name: "SignwireSigningNotCaptioned: a channel that has never had a cue, and not one with few, a hold or a resting signer"
    interval: 1m
    input_series:
      - {series: 'signwire_poses_total{channel="news", signer="signing"}', values: 0+1200x20}
      - {series: 'signwire_poses_total{channel="sport", signer="signing"}', values: 0+1200x20}
      - {series: 'signwire_cue_confidence_count{channel="sport"}', values: 0x5 1x15}
      - {series: 'signwire_poses_total{channel="board", signer="signing"}', values: 0+1200x20}
      - {series: 'signwire_notice{channel="board", notice="held"}', values: 1x20}
      - {series: 'signwire_poses_total{channel="arts", signer="resting"}', values: 0+1500x20}
    alert_rule_test:
      - {alertname: SignwireSigningNotCaptioned, eval_time: 5m, exp_alerts: []}
      - alertname: SignwireSigningNotCaptioned
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, channel: news}
            exp_annotations: {summary: "news has had minutes of signing and no caption", runbook: "docs/troubleshooting.md#signwiresigningnotcaptioned"}

  - name: "SignwireConfidenceLow: many doubtful cues, and not a few"
    interval: 1m
    input_series:
      - {series: 'signwire_cue_confidence_sum{channel="news"}', values: 0+5.5x20}
      - {series: 'signwire_cue_confidence_count{channel="news"}', values: 0+10x20}
      - {series: 'signwire_cue_confidence_sum{channel="sport"}', values: 0+0.5x20}
      - {series: 'signwire_cue_confidence_count{channel="sport"}', values: 0+1x20}
      - {series: 'signwire_cue_confidence_sum{channel="board"}', values: 0+8x20}
      - {series: 'signwire_cue_confidence_count{channel="board"}', values: 0+10x20}
    alert_rule_test:
      - {alertname: SignwireConfidenceLow, eval_time: 4m, exp_alerts: []}
      - alertname: SignwireConfidenceLow
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, channel: news}
            exp_annotations: {summary: "news's captions are barely sure enough to show", runbook: "docs/troubleshooting.md#signwireconfidencelow"}

  - name: "SignwireAbilityLost: a model that stays away"
    interval: 1m
    input_series:
      - {series: 'signwire_ability_lost{channel="news", stage="translator", ability="sentences"}', values: 1x15}
      - {series: 'signwire_ability_lost{channel="sport", stage="translator", ability="sentences"}', values: 1 1 stale}
    alert_rule_test:
      - {alertname: SignwireAbilityLost, eval_time: 9m, exp_alerts: []}
      - alertname: SignwireAbilityLost
        eval_time: 11m
        exp_alerts:
          - exp_labels: {severity: warning, channel: news, stage: translator, ability: sentences}
            exp_annotations: {summary: "news is captioned without sentences", runbook: "docs/troubleshooting.md#signwireabilitylost"}

  - name: "SignwireNoReplica: a stage's last replica, but not the scene's"
    interval: 1m
    input_series:
      - {series: 'signwire_replica_info{stage="ingest"}', values: 1x6}
      - {series: 'signwire_replica_info{stage="fsdetect"}', values: 1x6}
      - {series: 'signwire_replica_info{stage="translator"}', values: 1x6}
      - {series: 'signwire_replica_info{stage="captioner"}', values: 1x6}
      - {series: 'signwire_replica_info{stage="tracker", instance="a"}', values: 1 stale}
      - {series: 'signwire_replica_info{stage="tracker", instance="b"}', values: 1 1 1 stale}
    alert_rule_test:
      - {alertname: SignwireNoReplica, eval_time: 2m, exp_alerts: []}
      - alertname: SignwireNoReplica
        eval_time: 4m
        exp_alerts:
          - exp_labels: {severity: critical, stage: tracker}
            exp_annotations: {summary: "No replica of tracker answers", runbook: "docs/troubleshooting.md#signwirenoreplica"}

  - name: "SignwireReplicaDown: not one that is starting, nor another job's"
    interval: 1m
    input_series:
      - {series: 'up{job="signwire", instance="a"}', values: 1 0x6}
      - {series: 'up{job="signwire", instance="b"}', values: 1 0 0 1x4}
      - {series: 'up{job="node", instance="c"}', values: 0x7}
    alert_rule_test:
      - {alertname: SignwireReplicaDown, eval_time: 3m, exp_alerts: []}
      - alertname: SignwireReplicaDown
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations: {summary: "a does not answer", runbook: "docs/troubleshooting.md#signwirereplicadown"}

  - name: "SignwireNATSUnreachable: not a reconnect"
    interval: 1m
    input_series:
      - {series: 'signwire_nats_connected{instance="a"}', values: 1 0x5}
      - {series: 'signwire_nats_connected{instance="b"}', values: 1 0 1x4}
    alert_rule_test:
      - {alertname: SignwireNATSUnreachable, eval_time: 1m, exp_alerts: []}
      - alertname: SignwireNATSUnreachable
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: critical, instance: a}
            exp_annotations: {summary: "a is not connected to NATS", runbook: "docs/troubleshooting.md#signwirenatsunreachable"}

  - name: "SignwireChannelUnowned: once, however many replicas say so"
    interval: 1m
    input_series:
      - {series: 'signwire_lease_unowned{channel="news", stage="tracker", instance="a"}', values: _ 1x5}
      - {series: 'signwire_lease_unowned{channel="news", stage="tracker", instance="b"}', values: _ 1x5}
    alert_rule_test:
      - {alertname: SignwireChannelUnowned, eval_time: 1m, exp_alerts: []}
      - alertname: SignwireChannelUnowned
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: critical, channel: news, stage: tracker}
            exp_annotations: {summary: "No tracker has room for news", runbook: "docs/troubleshooting.md#signwirechannelunowned"}

  - name: "SignwireNoSpareCapacity: two channels on replicas of 2 and 1, and not on 2 and 2, nor with no limit"
    interval: 1m
    input_series:
      - {series: 'signwire_lease_capacity{stage="tracker", instance="a"}', values: 2x15}
      - {series: 'signwire_lease_capacity{stage="tracker", instance="b"}', values: 1x15}
      - {series: 'signwire_lease_capacity{stage="scene", instance="c"}', values: 2x15}
      - {series: 'signwire_lease_capacity{stage="scene", instance="d"}', values: 2x15}
      - {series: 'signwire_lease_held{channel="news", stage="tracker"}', values: 1x15}
      - {series: 'signwire_lease_held{channel="sport", stage="tracker"}', values: 1x15}
      - {series: 'signwire_lease_held{channel="news", stage="scene"}', values: 1x15}
      - {series: 'signwire_lease_held{channel="sport", stage="scene"}', values: 1x15}
      - {series: 'signwire_lease_held{channel="news", stage="captioner"}', values: 1x15}
      - {series: 'signwire_lease_held{channel="sport", stage="captioner"}', values: 1x15}
    alert_rule_test:
      - {alertname: SignwireNoSpareCapacity, eval_time: 9m, exp_alerts: []}
      - alertname: SignwireNoSpareCapacity
        eval_time: 11m
        exp_alerts:
          - exp_labels: {severity: warning, stage: tracker}
            exp_annotations: {summary: "The loss of one tracker would leave a channel without one", runbook: "docs/troubleshooting.md#signwirenosparecapacity"}

  - name: "SignwireLeaseFlapping: not a rollout"
    interval: 1m
    input_series:
      - {series: 'signwire_lease_takes_total{channel="news", stage="tracker", instance="a"}', values: 1 1 2 2 3 3 4 4 5 5 6}
      - {series: 'signwire_lease_takes_total{channel="news", stage="tracker", instance="b"}', values: 1 1 2 2 3 3 4 4 5 5 6}
      - {series: 'signwire_lease_takes_total{channel="sport", stage="tracker"}', values: 1 1 2 3x7}
    alert_rule_test:
      - {alertname: SignwireLeaseFlapping, eval_time: 2m, exp_alerts: []}
      - alertname: SignwireLeaseFlapping
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, channel: news, stage: tracker}
            exp_annotations: {summary: "news's tracker keeps changing owner", runbook: "docs/troubleshooting.md#signwireleaseflapping"}

  - name: "SignwireQueueFilling: not a burst, nor the backdrops'"
    interval: 1m
    input_series:
      - {series: 'signwire_queue_depth{channel="news", queue="pose", instance="a"}', values: 0 250x5}
      - {series: 'signwire_queue_capacity{channel="news", queue="pose", instance="a"}', values: 256x6}
      - {series: 'signwire_queue_depth{channel="news", queue="video", instance="a"}', values: 0 128 0x4}
      - {series: 'signwire_queue_capacity{channel="news", queue="video", instance="a"}', values: 128x6}
      - {series: 'signwire_queue_depth{channel="news", queue="backdrop", instance="a"}', values: 1x6}
      - {series: 'signwire_queue_capacity{channel="news", queue="backdrop", instance="a"}', values: 1x6}
    alert_rule_test:
      - {alertname: SignwireQueueFilling, eval_time: 2m, exp_alerts: []}
      - alertname: SignwireQueueFilling
        eval_time: 4m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, channel: news, queue: pose}
            exp_annotations: {summary: "news's pose queue in a is nearly full", runbook: "docs/troubleshooting.md#signwirequeuefilling"}

  - name: "SignwireMessagesLost: steady losses, and not a failover's, shed work or a slow viewer's"
    interval: 1m
    input_series:
      - {series: 'signwire_drops_total{channel="news", kind="pose", reason="queue_full"}', values: 0+30x10}
      - {series: 'signwire_drops_total{channel="news", kind="video", reason="awaiting_keyframe"}', values: 0 0 0 250x7}
      - {series: 'signwire_drops_total{channel="news", kind="pose", reason="overload"}', values: 0+300x10}
      - {series: 'signwire_drops_total{channel="news", kind="backdrop", reason="queue_full"}', values: 0+30x10}
      - {series: 'signwire_drops_total{channel="news", kind="video", reason="slow_viewer"}', values: 0+300x10}
    alert_rule_test:
      - {alertname: SignwireMessagesLost, eval_time: 4m, exp_alerts: []}
      - alertname: SignwireMessagesLost
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: warning, channel: news, kind: pose, reason: queue_full}
            exp_annotations: {summary: "news keeps losing pose messages: queue_full", runbook: "docs/troubleshooting.md#signwiremessageslost"}

  - name: "SignwireViewersNearLimit: all of a replica's channels together"
    interval: 1m
    input_series:
      - {series: 'signwire_viewers{channel="news", instance="a"}', values: 500x5}
      - {series: 'signwire_viewers{channel="sport", instance="a"}', values: 400x5}
      - {series: 'signwire_viewers{channel="news", instance="b"}', values: 700x5}
    alert_rule_test:
      - {alertname: SignwireViewersNearLimit, eval_time: 1m, exp_alerts: []}
      - alertname: SignwireViewersNearLimit
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations: {summary: "a has over 800 of the 1,000 viewers that it takes", runbook: "docs/troubleshooting.md#signwireviewersnearlimit"}

  - name: "SignwireClockSkew: a clock that drifts"
    interval: 1m
    input_series:
      - {series: 'signwire_clock_skew_seconds{instance="a"}', values: 0.01+0.02x15}
    alert_rule_test:
      - {alertname: SignwireClockSkew, eval_time: 8m, exp_alerts: []}
      - alertname: SignwireClockSkew
        eval_time: 12m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "Two hosts' clocks are over 100 ms apart", runbook: "docs/troubleshooting.md#signwireclockskew"}
