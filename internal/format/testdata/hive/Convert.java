import java.io.File;
import java.nio.file.Files;
import java.util.List;
import java.util.Properties;
import java.util.stream.Collectors;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.ql.exec.FileSinkOperator.RecordWriter;
import org.apache.hadoop.hive.ql.io.HiveOutputFormat;
import org.apache.hadoop.hive.serde2.AbstractSerDe;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorUtils;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorUtils.ObjectInspectorCopyOption;
import org.apache.hadoop.hive.serde2.typeinfo.StructTypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfoUtils;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.mapred.FileSplit;
import org.apache.hadoop.mapred.InputFormat;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.RecordReader;
import org.apache.hadoop.mapred.Reporter;
import org.apache.hadoop.util.ReflectionUtils;

/**
 * Copies tables from one format to another with Hive's own SerDes and input and output formats.
 * Each line of the file args[0] is one copy: the columns; the source directory, input format and
 * SerDe; the target directory, output format and SerDe; and a codec class or "none".
 */
public class Convert {
  public static void main(String[] args) throws Exception {
    for (String line : Files.readAllLines(new File(args[0]).toPath())) {
      copy(line.split(" "));
    }
  }

  @SuppressWarnings("unchecked")
  static void copy(String[] words) throws Exception {
    StructTypeInfo row = (StructTypeInfo) TypeInfoUtils.getTypeInfoFromTypeString("struct<" + words[0] + ">");
    List<TypeInfo> types = row.getAllStructFieldTypeInfos();
    Properties table = new Properties();
    table.setProperty("columns", String.join(",", row.getAllStructFieldNames()));
    table.setProperty("columns.types", types.stream().map(TypeInfo::getTypeName).collect(Collectors.joining(":")));
    boolean compress = !words[7].equals("none");
    JobConf conf = new JobConf();
    table.forEach((name, value) -> conf.set((String) name, (String) value));
    if (compress) {
      conf.set("mapreduce.output.fileoutputformat.compress.codec", words[7]);
      conf.set("mapreduce.output.fileoutputformat.compress.type", "BLOCK");
    }

    AbstractSerDe from = make(words[3], conf), to = make(words[6], conf);
    from.initialize(conf, (Properties) table.clone(), null);
    to.initialize(conf, table, null);
    ObjectInspector lazy = from.getObjectInspector();
    ObjectInspector plain = ObjectInspectorUtils.getStandardObjectInspector(lazy, ObjectInspectorCopyOption.WRITABLE);
    HiveOutputFormat<?, ?> output = make(words[5], conf);
    RecordWriter writer =
        output.getHiveRecordWriter(conf, new Path(words[4], "000000_0"), to.getSerializedClass(), compress, table, Reporter.NULL);
    InputFormat<Object, Writable> input = make(words[2], conf);
    for (File file : new File(words[1]).listFiles((dir, name) -> name.startsWith("0"))) {
      FileSplit split = new FileSplit(new Path(file.toURI()), 0, file.length(), new String[0]);
      RecordReader<Object, Writable> reader = input.getRecordReader(split, conf, Reporter.NULL);
      Object key = reader.createKey();
      for (Writable value = reader.createValue(); reader.next(key, value); ) {
        Object copy = ObjectInspectorUtils.copyToStandardObject(from.deserialize(value), lazy, ObjectInspectorCopyOption.WRITABLE);
        writer.write(to.serialize(copy, plain));
      }
      reader.close();
    }
    writer.close(false);
  }

  @SuppressWarnings("unchecked")
  static <T> T make(String className, JobConf conf) throws Exception {
    return (T) ReflectionUtils.newInstance(Class.forName(className), conf);
  }
}
