<!-- For a clickhouse program found on PATH. The folder and the ports come from the command line. -->
<clickhouse>
  <logger><level>warning</level><console>true</console></logger>
  <mlock_executable>false</mlock_executable>
  <profiles><default/></profiles>
  <quotas><default/></quotas>
  <users>
    <default>
      <password/>
      <networks><ip>127.0.0.1</ip></networks>
      <profile>default</profile>
      <quota>default</quota>
    </default>
  </users>
</clickhouse>
