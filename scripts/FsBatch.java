import java.io.BufferedReader;
import java.io.InputStreamReader;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FsShell;

/** Runs one "hadoop fs" command per line of standard input, to pay for one JVM only. */
public class FsBatch {
  public static void main(String[] args) throws Exception {
    FsShell shell = new FsShell(new Configuration());
    BufferedReader lines = new BufferedReader(new InputStreamReader(System.in));
    for (String line; (line = lines.readLine()) != null; ) {
      if (shell.run(line.split(" ")) != 0) {
        System.exit(1);
      }
    }
  }
}
