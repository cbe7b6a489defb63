# Prometheus alert rules for `lockstock serve`, scraped under the job name "lockstock".
# docs/operations.md says what to do about each.
groups:
  - name: lockstock
    rules:
      - alert: LockstockInstanceDown
        expr: up{job="lockstock"} == 0
        for: 1m
        labels: {severity: page}
        annotations:
          summary: "{{ $labels.instance }} does not answer."

      - alert: LockstockCannotSell
        expr: lockstock_dependency_up{dependency!="rabbitmq"} == 0
        for: 1m
        labels: {severity: page}
        annotations:
          summary: "{{ $labels.instance }} cannot use {{ $labels.dependency }}, and takes no orders."

      - alert: LockstockTurningCallersAway
        expr: |
          sum by (job) (rate(lockstock_requests_total{route=~".* /v1/.*", outcome=~"busy|unavailable|internal"}[5m]))
            / sum by (job) (rate(lockstock_requests_total{route=~".* /v1/.*"}[5m])) > 0.05
        for: 5m
        labels: {severity: page}
        annotations:
          summary: "{{ $value | humanizePercentage }} of requests get a 503."

      - alert: LockstockSlowOrders
        expr: histogram_quantile(0.99, sum by (job, le) (rate(lockstock_request_seconds_bucket{route="POST /v1/orders"}[5m]))) > 1
        for: 10m
        labels: {severity: ticket}
        annotations:
          summary: "One order in a hundred takes {{ $value | humanizeDuration }} or more."

      - alert: LockstockBrokerDown
        expr: lockstock_dependency_up{dependency="rabbitmq"} == 0
        for: 5m
        labels: {severity: ticket}
        annotations:
          summary: "{{ $labels.instance }} cannot publish to RabbitMQ. Orders are still taken."

      - alert: LockstockOutboxStuck
        expr: max by (job) (lockstock_outbox_age_seconds) > 300
        for: 5m
        labels: {severity: page}
        annotations:
          summary: "A message has waited {{ $value | humanizeDuration }}. Other systems are not hearing of payments."

      - alert: LockstockCancelsLate
        expr: histogram_quantile(0.9, sum by (job, le) (rate(lockstock_cancel_lateness_seconds_bucket[10m]))) > 60
        for: 10m
        labels: {severity: ticket}
        annotations:
          summary: "Unpaid orders keep their units {{ $value | humanizeDuration }} past the deadline."

      - alert: LockstockMessagesParked
        expr: max by (job) (lockstock_parked_messages) > 0
        for: 1m
        labels: {severity: ticket}
        annotations:
          summary: "{{ $value }} messages are parked."

      - alert: LockstockLocksFailing
        expr: sum by (job) (increase(lockstock_locks_lost_total[10m]) + increase(lockstock_fence_rejections_total[10m])) > 0
        for: 15m
        labels: {severity: ticket}
        annotations:
          summary: "Locks keep being lost or overtaken. The version check protects the stock."
