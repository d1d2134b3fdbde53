# shellcheck shell=bash disable=SC2154 # scripts/cluster sets the variables
# The configuration that scripts/cluster writes. Hadoop's default addresses are all 0.0.0.0,
# so every one of them is set here.

# address OFFSET is the cluster's OFFSETth port.
address() { echo "localhost:$((port + $1))"; }

# to_xml turns KEY=VALUE lines into a site file.
to_xml() {
  echo '<configuration>'
  sed -E 's|^([^=]*)=(.*)$|  <property><name>\1</name><value>\2</value></property>|'
  echo '</configuration>'
}

core_settings() {
  cat <<EOF
fs.defaultFS=hdfs://$(if $ha; then echo test; else address 0; fi)
hadoop.proxyuser.$(id -un).hosts=*
hadoop.proxyuser.$(id -un).groups=*
hadoop.proxyuser.hive.hosts=*
hadoop.proxyuser.hive.groups=*
hadoop.security.group.mapping=org.apache.hadoop.security.NullGroupsMapping
ipc.client.connect.retry.interval=250
EOF
  if $kerberos; then
    cat <<EOF
hadoop.security.authentication=kerberos
hadoop.rpc.protection=$protection
EOF
  fi
}

hdfs_settings() {
  cat <<EOF
dfs.replication=2
dfs.heartbeat.interval=1
dfs.namenode.heartbeat.recheck-interval=15000
dfs.namenode.safemode.extension=0
dfs.namenode.fs-limits.min-block-size=512
dfs.namenode.datanode.registration.ip-hostname-check=false
dfs.namenode.redundancy.considerLoad=false
dfs.namenode.delegation.token.always-use=true
dfs.block.access.token.enable=true
EOF
  if $ha; then
    cat <<EOF
dfs.nameservices=test
dfs.ha.namenodes.test=nn1,nn2
dfs.namenode.rpc-address.test.nn1=$(address 0)
dfs.namenode.http-address.test.nn1=$(address 1)
dfs.namenode.rpc-address.test.nn2=$(address 10)
dfs.namenode.http-address.test.nn2=$(address 11)
dfs.namenode.shared.edits.dir=file://$dir/edits
dfs.client.failover.proxy.provider.test=org.apache.hadoop.hdfs.server.namenode.ha.ConfiguredFailoverProxyProvider
dfs.ha.fencing.methods=shell(true)
EOF
  else
    echo "dfs.namenode.rpc-address=$(address 0)"
    echo "dfs.namenode.http-address=$(address 1)"
  fi
  if $kerberos; then
    cat <<EOF
dfs.namenode.kerberos.principal=hadoop/_HOST@$realm
dfs.datanode.kerberos.principal=hadoop/_HOST@$realm
dfs.web.authentication.kerberos.principal=HTTP/_HOST@$realm
dfs.data.transfer.protection=$protection
dfs.encrypt.data.transfer.cipher.suites=AES/CTR/NoPadding
EOF
  fi
}

# resource_manager_addresses SUFFIX OFFSET
resource_manager_addresses() {
  cat <<EOF
yarn.resourcemanager.hostname$1=localhost
yarn.resourcemanager.address$1=$(address "$2")
yarn.resourcemanager.scheduler.address$1=$(address $(($2 + 1)))
yarn.resourcemanager.resource-tracker.address$1=$(address $(($2 + 2)))
yarn.resourcemanager.admin.address$1=$(address $(($2 + 3)))
yarn.resourcemanager.webapp.address$1=$(address $(($2 + 4)))
EOF
}

yarn_settings() {
  cat <<EOF
yarn.resourcemanager.nodemanagers.heartbeat-interval-ms=100
yarn.resourcemanager.connect.retry-interval.ms=500
yarn.resourcemanager.recovery.enabled=true
yarn.resourcemanager.fs.state-store.uri=file://$dir/rm-state
yarn.resourcemanager.work-preserving-recovery.scheduling-wait-ms=1000
yarn.nm.liveness-monitor.expiry-interval-ms=30000
EOF
  if $ha; then
    cat <<EOF
yarn.resourcemanager.ha.enabled=true
yarn.resourcemanager.ha.automatic-failover.enabled=false
yarn.resourcemanager.cluster-id=test
yarn.resourcemanager.ha.rm-ids=rm1,rm2
EOF
    resource_manager_addresses .rm1 20
    resource_manager_addresses .rm2 30
  else
    resource_manager_addresses '' 20
  fi
  if $kerberos; then
    echo "yarn.resourcemanager.principal=hadoop/_HOST@$realm"
    echo "yarn.nodemanager.principal=hadoop/_HOST@$realm"
  fi
}

# process_settings NAME is what only that process is told.
process_settings() {
  local n=${1#??} key
  echo "hadoop.tmp.dir=$dir/$1"
  case $1 in
  nn?)
    echo "dfs.namenode.name.dir=file://$dir/$1/name"
    if $ha; then echo "dfs.ha.namenode.id=$1"; fi
    ;;
  rm?) if $ha; then echo "yarn.resourcemanager.ha.id=$1"; fi ;;
  dn?)
    cat <<EOF
dfs.datanode.hostname=localhost
dfs.datanode.address=$(address $((30 + 10 * n)))
dfs.datanode.ipc.address=$(address $((31 + 10 * n)))
dfs.datanode.http.address=$(address $((32 + 10 * n)))
dfs.datanode.data.dir=file://$dir/$1/data
ignore.secure.ports.for.testing=true
EOF
    ;;
  nm?)
    # While memory is "enforced", the NodeManager leaves its checks to cgroups, which it lacks here.
    cat <<EOF
yarn.nodemanager.resource.memory.enforced=false
yarn.nodemanager.hostname=localhost
yarn.nodemanager.address=$(address $((50 + 10 * n)))
yarn.nodemanager.localizer.address=$(address $((51 + 10 * n)))
yarn.nodemanager.webapp.address=$(address $((52 + 10 * n)))
yarn.nodemanager.local-dirs=$dir/$1/local
yarn.nodemanager.log-dirs=$dir/$1/logs
yarn.nodemanager.resource.memory-mb=6144
yarn.nodemanager.resource.cpu-vcores=4
yarn.nodemanager.disk-health-checker.max-disk-utilization-per-disk-percentage=100
EOF
    ;;
  esac
  if $kerberos; then
    for key in dfs.namenode.keytab.file dfs.datanode.keytab.file dfs.web.authentication.kerberos.keytab \
      yarn.resourcemanager.keytab yarn.nodemanager.keytab; do
      echo "$key=$dir/kdc/hadoop.keytab"
    done
  fi
}

# configure NAME writes the configuration directory of a process, or with "conf" that of clients.
configure() {
  local to=$dir/$1 level=INFO own
  mkdir -p "$to" "$dir/edits"
  core_settings | to_xml >"$to/core-site.xml"
  # A key counts only in the site file that is read after its default, so these go in each.
  own=$(
    if [ "$1" != conf ]; then process_settings "$1"; fi
    printf '%s\n' ${settings[@]+"${settings[@]}"}
  )
  printf '%s\n' "$(hdfs_settings)" "$own" | to_xml >"$to/hdfs-site.xml"
  printf '%s\n' "$(yarn_settings)" "$own" | to_xml >"$to/yarn-site.xml"
  printf '%s\n' mapreduce.framework.name=yarn "$own" | to_xml >"$to/mapred-site.xml"
  # At the default share for ApplicationMasters, a second job on so small a cluster would wait.
  to_xml >"$to/capacity-scheduler.xml" <<EOF
yarn.scheduler.capacity.maximum-am-resource-percent=0.5
yarn.scheduler.capacity.root.queues=default,etl
yarn.scheduler.capacity.root.default.capacity=50
yarn.scheduler.capacity.root.default.user-limit-factor=2
yarn.scheduler.capacity.root.etl.capacity=50
yarn.scheduler.capacity.root.etl.user-limit-factor=2
EOF
  if [ "$1" = conf ]; then level=ERROR; fi
  cat >"$to/log4j.properties" <<EOF
log4j.rootLogger=$level,stderr
log4j.appender.stderr=org.apache.log4j.ConsoleAppender
log4j.appender.stderr.target=System.err
log4j.appender.stderr.layout=org.apache.log4j.PatternLayout
log4j.appender.stderr.layout.ConversionPattern=%d{ISO8601} %p %c{1}: %m%n
log4j.logger.org.apache.hadoop.hdfs.server.namenode.FSNamesystem.audit=WARN
EOF
}

configure_kdc() {
  mkdir -p "$dir/kdc"
  chmod 700 "$dir/kdc"
  cat >"$dir/kdc/krb5.conf" <<EOF
[libdefaults]
  default_realm = $realm
  dns_lookup_kdc = false
  dns_lookup_realm = false
  rdns = false
  udp_preference_limit = 1
[realms]
  $realm = {
    kdc = 127.0.0.1:$((port + 88))
    kdc_listen = 127.0.0.1:$((port + 88))
    kdc_tcp_listen = 127.0.0.1:$((port + 88))
    database_name = $dir/kdc/principals
    key_stash_file = $dir/kdc/stash
  }
[logging]
  kdc = STDERR
EOF
}

# hive_client_settings is what any client of the metastore is told.
hive_client_settings() {
  echo "hive.metastore.uris=thrift://$(address 83)"
  echo "hive.metastore.warehouse.dir=/user/hive/warehouse"
  if $kerberos; then
    echo "hive.metastore.sasl.enabled=true"
    echo "hive.metastore.kerberos.principal=hive/_HOST@$realm"
  fi
}

configure_hive() {
  local name
  hive_client_settings | to_xml >"$dir/conf/hive-site.xml"
  for name in metastore hive; do
    cp -R "$dir/conf" "$dir/$name"
  done
  sed -i.bak 's/=ERROR/=INFO/' "$dir/metastore/log4j.properties"
  {
    hive_client_settings | grep -v uris
    cat <<EOF
hive.metastore.port=$((port + 83))
hive.metastore.thrift.bind.host=localhost
hive.metastore.kerberos.keytab.file=$dir/kdc/hive.keytab
hive.metastore.schema.verification=false
hive.metastore.event.db.notification.api.auth=false
hive.metastore.housekeeping.threads.on=false
metastore.task.threads.always=org.apache.hadoop.hive.metastore.events.EventCleanerTask
datanucleus.schema.autoCreateAll=true
javax.jdo.option.ConnectionURL=jdbc:derby:$dir/metastore/db;create=true
EOF
  } | to_xml >"$dir/metastore/hive-site.xml"
  # Hive's own engine runs its jobs in its own process.
  echo mapreduce.framework.name=local | to_xml >"$dir/hive/mapred-site.xml"
  {
    hive_client_settings
    cat <<EOF
hadoop.tmp.dir=$dir/hive
hive.execution.engine=mr
hive.exec.counters.pull.interval=50
hive.exec.submit.local.task.via.child=false
hive.exec.dynamic.partition.mode=nonstrict
hive.exec.scratchdir=/tmp/hive-scratch
hive.cbo.enable=false
hive.stats.column.autogather=false
hive.query.results.cache.enabled=false
hive.materializedview.rewriting=false
hive.notification.event.poll.interval=0
mapreduce.jobtracker.staging.root.dir=$dir/hive/staging
EOF
  } | to_xml >"$dir/hive/hive-site.xml"
}
