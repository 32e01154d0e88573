<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.parley</groupId>
    <artifactId>parley</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>parley-protocols</artifactId>
  <description>Layouts, wire format, matching, and the channel and request actors; no threads, clocks or I/O</description>

  <properties>
    <module.name>io.parley.protocols</module.name>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.apache.pekko</groupId>
      <artifactId>pekko-actor-typed_2.13</artifactId>
    </dependency>
    <dependency>
      <groupId>org.agrona</groupId>
      <artifactId>agrona</artifactId>
    </dependency>
    <dependency>
      <groupId>net.jqwik</groupId>
      <artifactId>jqwik</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <profiles>
    <!-- Coverage-guided fuzzing: mvn -Dquick -Pfuzz -pl protocols test-compile exec:exec -Dfuzz.seconds=3600 -->
    <profile>
      <id>fuzz</id>
      <properties>
        <fuzz.seconds>600</fuzz.seconds>
      </properties>
      <dependencies>
        <dependency>
          <groupId>com.code-intelligence</groupId>
          <artifactId>jazzer</artifactId>
          <version>0.30.0</version>
          <scope>test</scope>
        </dependency>
      </dependencies>
      <build>
        <plugins>
          <plugin>
            <groupId>org.codehaus.mojo</groupId>
            <artifactId>exec-maven-plugin</artifactId>
            <configuration>
              <executable>java</executable>
              <classpathScope>test</classpathScope>
              <!-- Inputs that fail are saved here. -->
              <workingDirectory>${project.build.directory}/fuzz</workingDirectory>
              <arguments>
                <argument>-Xmx${test.heap}</argument>
                <argument>-XX:+EnableDynamicAgentLoading</argument>
                <argument>--enable-native-access=ALL-UNNAMED</argument>
                <argument>--sun-misc-unsafe-memory-access=allow</argument>
                <argument>-classpath</argument>
                <classpath/>
                <argument>com.code_intelligence.jazzer.Jazzer</argument>
                <argument>--target_class=io.parley.internal.request.FrameFuzzer</argument>
                <argument>--instrumentation_includes=io.parley.**</argument>
                <argument>--custom_hook_includes=io.parley.**</argument>
                <argument>-max_total_time=${fuzz.seconds}</argument>
                <argument>-max_len=512</argument>
                <argument>-timeout=60</argument>
              </arguments>
            </configuration>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
