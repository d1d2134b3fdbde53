import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FsShell;
import org.apache.hadoop.streaming.StreamJob;
import org.apache.hadoop.util.Tool;
import org.apache.hadoop.util.ToolRunner;
import org.apache.log4j.Level;
import org.apache.log4j.Logger;
import org.apache.log4j.PatternLayout;
import org.apache.log4j.WriterAppender;

/**
 * Runs many "fs" and "streaming" commands in one JVM. The file args[0] holds one a line, its words
 * separated by NUL. Command n leaves its stdout, stderr and exit status in args[0].n.{out,err,exit}.
 */
public class Tools {
  public static void main(String[] args) throws Exception {
    Logger.getRootLogger().setLevel(Level.OFF);
    Logger jobLog = Logger.getLogger("org.apache.hadoop.mapreduce.Job");
    jobLog.setLevel(Level.INFO);
    Logger failures = Logger.getLogger("org.apache.hadoop.mapred.LocalJobRunner");
    failures.setLevel(Level.WARN);
    int n = 0;
    for (String line : Files.readAllLines(Path.of(args[0]))) {
      String prefix = args[0] + "." + n++;
      System.setOut(new PrintStream(prefix + ".out", "UTF-8"));
      System.setErr(new PrintStream(prefix + ".err", "UTF-8"));
      for (Logger log : new Logger[] {jobLog, failures}) {
        log.removeAllAppenders();
        log.addAppender(new WriterAppender(new PatternLayout("%m%n"), System.err));
      }
      Files.writeString(Path.of(prefix + ".exit"), String.valueOf(run(line.split("\0")) & 255));
    }
    System.exit(0);
  }

  static int run(String[] words) {
    Configuration conf = new Configuration();
    conf.set("mapreduce.client.progressmonitor.pollinterval", "20");
    conf.set("mapreduce.client.completion.pollinterval", "20");
    conf.set("mapreduce.task.io.sort.mb", "2");
    // Hadoop's own codecs for these need native libraries.
    conf.set("io.compression.codecs",
        "io.airlift.compress.lzo.LzopCodec,io.airlift.compress.lzo.LzoCodec,io.airlift.compress.zstd.ZstdCodec");
    Tool tool = words[0].equals("fs") ? new FsShell() : new StreamJob();
    try {
      return ToolRunner.run(conf, tool, Arrays.copyOfRange(words, 1, words.length));
    } catch (Exception e) {
      e.printStackTrace();
      return 1;
    }
  }
}
