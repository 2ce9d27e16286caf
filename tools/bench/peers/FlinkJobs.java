// Runs SQL scripts in turn on a Flink cluster inside this process, and prints the CPU and wall-clock
// seconds that each took. Usage: FlinkJobs.java SCRIPT...
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.TableEnvironment;

class FlinkJobs {
  static final Map<String, String> SETTINGS = Map.of(
      "rest.bind-address", "127.0.0.1",
      "jobmanager.bind-host", "127.0.0.1",
      "taskmanager.bind-host", "127.0.0.1",
      "taskmanager.host", "127.0.0.1",
      "execution.runtime-mode", "streaming",
      "pipeline.object-reuse", "true",
      "table.local-time-zone", "UTC");

  static double cpuSeconds() {
    return ProcessHandle.current().info().totalCpuDuration().orElseThrow().toMillis() / 1e3;
  }

  static void run(String script) throws Exception {
    var tables = TableEnvironment.create(Configuration.fromMap(SETTINGS));
    for (String statement : script.strip().split(";")) {
      String[] quoted = statement.split("'");
      if (quoted[0].strip().endsWith("SET"))
        tables.getConfig().set(quoted[1], quoted[3]);
      else
        tables.executeSql(statement).await();
    }
  }

  public static void main(String[] scripts) throws Exception {
    for (String path : scripts) {
      double cpu = cpuSeconds();
      long start = System.nanoTime();
      run(Files.readString(Path.of(path)));
      System.out.println((cpuSeconds() - cpu) + " " + (System.nanoTime() - start) / 1e9);
    }
    System.exit(0);
  }
}
