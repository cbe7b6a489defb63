# For `promtool test rules`: no alert fires on a healthy sale, and each fires on its trouble.
rule_files: [../../../configs/alerts.yml]
evaluation_interval: 1m
tests:
  - name: a healthy sale that sells out, with one restart of a lock server
    interval: 1m
    input_series:
      - {series: 'up{job="lockstock"}', values: 1x30}
      - {series: 'lockstock_dependency_up{dependency="mysql"}', values: 1x30}
      - {series: 'lockstock_dependency_up{dependency="rabbitmq"}', values: 1x30}
      - {series: 'lockstock_requests_total{route="POST /v1/orders",outcome="sold_out"}', values: 0+1000x30}
      - {series: 'lockstock_requests_total{route="POST /v1/orders",outcome="busy"}', values: 0+10x30}
      - {series: 'lockstock_request_seconds_bucket{route="POST /v1/orders",le="0.512"}', values: 0+1000x30}
      - {series: 'lockstock_request_seconds_bucket{route="POST /v1/orders",le="+Inf"}', values: 0+1000x30}
      - {series: 'lockstock_cancel_lateness_seconds_bucket{le="1"}', values: 0+10x30}
      - {series: 'lockstock_cancel_lateness_seconds_bucket{le="+Inf"}', values: 0+10x30}
      - {series: lockstock_outbox_age_seconds, values: 0.1x30}
      - {series: lockstock_parked_messages, values: 0x30}
      - {series: lockstock_locks_lost_total, values: 0x5 3x25}
      - {series: lockstock_fence_rejections_total, values: 0x30}
    promql_expr_test:
      - {expr: 'count_over_time(ALERTS{alertstate="firing"}[30m])', eval_time: 30m, exp_samples: []}

  - name: every trouble
    interval: 1m
    input_series:
      - {series: 'up{job="lockstock"}', values: 0x30}
      - {series: 'lockstock_dependency_up{dependency="mysql"}', values: 0x30}
      - {series: 'lockstock_dependency_up{dependency="rabbitmq"}', values: 0x30}
      - {series: 'lockstock_requests_total{route="POST /v1/orders",outcome="ok"}', values: 0+900x30}
      - {series: 'lockstock_requests_total{route="POST /v1/orders",outcome="unavailable"}', values: 0+100x30}
      - {series: 'lockstock_request_seconds_bucket{route="POST /v1/orders",le="2.048"}', values: 0+900x30}
      - {series: 'lockstock_request_seconds_bucket{route="POST /v1/orders",le="+Inf"}', values: 0+1000x30}
      - {series: 'lockstock_cancel_lateness_seconds_bucket{le="64"}', values: 0+1x30}
      - {series: 'lockstock_cancel_lateness_seconds_bucket{le="+Inf"}', values: 0+10x30}
      - {series: lockstock_outbox_age_seconds, values: 0+60x30}
      - {series: lockstock_parked_messages, values: 1x30}
      - {series: lockstock_locks_lost_total, values: 0x30}
      - {series: lockstock_fence_rejections_total, values: 0+1x30}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 30m
        exp_samples:
          - {labels: '{alertname="LockstockInstanceDown"}', value: 1}
          - {labels: '{alertname="LockstockCannotSell"}', value: 1}
          - {labels: '{alertname="LockstockTurningCallersAway"}', value: 1}
          - {labels: '{alertname="LockstockSlowOrders"}', value: 1}
          - {labels: '{alertname="LockstockBrokerDown"}', value: 1}
          - {labels: '{alertname="LockstockOutboxStuck"}', value: 1}
          - {labels: '{alertname="LockstockCancelsLate"}', value: 1}
          - {labels: '{alertname="LockstockMessagesParked"}', value: 1}
          - {labels: '{alertname="LockstockLocksFailing"}', value: 1}
