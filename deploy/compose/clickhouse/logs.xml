<!-- By default ClickHouse logs about itself into tables that grow for ever, and into up to 20 GB of files. -->
<clickhouse>
  <logger><level>warning</level><size>100M</size><count>3</count></logger>
  <query_log><ttl>event_date + INTERVAL 7 DAY</ttl></query_log>
  <part_log><ttl>event_date + INTERVAL 7 DAY</ttl></part_log>
  <error_log><ttl>event_date + INTERVAL 7 DAY</ttl></error_log>
  <asynchronous_metric_log remove="1"/>
  <background_schedule_pool_log remove="1"/>
  <metric_log remove="1"/>
  <opentelemetry_span_log remove="1"/>
  <processors_profile_log remove="1"/>
  <query_metric_log remove="1"/>
  <query_thread_log remove="1"/>
  <query_views_log remove="1"/>
  <text_log remove="1"/>
  <trace_log remove="1"/>
</clickhouse>
