import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Scanner;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.Driver;
import org.apache.hadoop.hive.ql.session.SessionState;

/**
 * Runs each argument as a statement in Hive 2 or 4, and prints the rows. With no argument it reads statements that
 * each end in a NUL, and follows the rows of each with a line of a NUL and any error.
 */
public class HiveShell {
  private static final PrintStream results = System.out;

  public static void main(String[] statements) throws Exception {
    System.setOut(System.err); // Hive 2's Parquet logs to standard output
    HiveConf conf = new HiveConf();
    SessionState.start(conf);
    for (String statement : statements) {
      run(conf, statement);
    }
    for (Scanner input = new Scanner(System.in).useDelimiter("\0"); statements.length == 0 && input.hasNext(); ) {
      try {
        run(conf, input.next());
        results.println("\0");
      } catch (Exception e) {
        results.println("\0" + e.toString().replace('\n', ' '));
      }
    }
    System.exit(0);
  }

  private static void run(HiveConf conf, String statement) throws Exception {
    if (statement.startsWith("SET ")) {
      String[] setting = statement.substring(4).split("=", 2);
      conf.set(setting[0], setting[1]);
      return;
    }
    Driver driver = new Driver(conf);
    if (driver.run(statement).toString().matches("(?s).*responseCode = [^0].*")) {
      System.exit(1); // Hive 2 has printed the cause; Hive 4 throws it
    }
    for (List<String> rows = new ArrayList<>(); driver.getResults(rows); rows.clear()) {
      rows.forEach(results::println);
    }
    driver.close();
  }
}
