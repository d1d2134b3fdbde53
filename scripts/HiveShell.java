import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.Driver;
import org.apache.hadoop.hive.ql.session.SessionState;

/** Runs each argument as a statement in Hive 2 or 4, and prints the rows. */
public class HiveShell {
  public static void main(String[] statements) throws Exception {
    PrintStream results = System.out;
    System.setOut(System.err); // Hive 2's Parquet logs to standard output
    HiveConf conf = new HiveConf();
    SessionState.start(conf);
    for (String statement : statements) {
      Driver driver = new Driver(conf);
      if (driver.run(statement).toString().matches("(?s).*responseCode = [^0].*")) {
        System.exit(1); // Hive 2 has printed the cause; Hive 4 throws it
      }
      for (List<String> rows = new ArrayList<>(); driver.getResults(rows); rows.clear()) {
        rows.forEach(results::println);
      }
      driver.close();
    }
    System.exit(0);
  }
}
