import pysail
from pysail.spark import SparkConnectServer
from pyspark.sql import SparkSession

from peers import spark_peer


class Engine(spark_peer.Engine):
    """Sail serves Spark's protocol, here from a thread of this process."""

    def connect(self) -> SparkSession:
        self.version = pysail.__version__
        self.server = SparkConnectServer(ip="127.0.0.1")
        self.server.start()
        host, port = self.server.listening_address
        return SparkSession.builder.remote(f"sc://{host}:{port}").getOrCreate()
