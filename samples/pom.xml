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
  <artifactId>parley-samples</artifactId>
  <description>Sample programs, and the class path of the command line</description>

  <properties>
    <maven.build.timestamp.format>yyyy-MM-dd HH:mm:ss 'UTC'</maven.build.timestamp.format>
    <build.began>${maven.build.timestamp}</build.began>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.parley</groupId>
      <artifactId>parley-engine</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>info.picocli</groupId>
      <artifactId>picocli</artifactId>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-simple</artifactId>
      <scope>runtime</scope>
    </dependency>
    <!-- Copied for "classpath", and kept off the ranks' class path by its scope. -->
    <dependency>
      <groupId>io.parley</groupId>
      <artifactId>parley-testkit</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.tngtech.archunit</groupId>
      <artifactId>archunit</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <!-- What bin/parley reads in target/: this jar, the testkit's, lib/, class-path and build-began. -->
  <build>
    <finalName>${project.artifactId}</finalName>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <executions>
          <!-- A list, not lib/*, since a dropped dependency stays in lib/ until a clean. -->
          <execution>
            <id>class-path</id>
            <phase>prepare-package</phase>
            <goals>
              <goal>copy-dependencies</goal>
              <goal>build-classpath</goal>
            </goals>
            <configuration>
              <includeScope>runtime</includeScope>
              <outputDirectory>${project.build.directory}/lib</outputDirectory>
              <outputFile>${project.build.directory}/class-path</outputFile>
              <prefix>lib</prefix>
            </configuration>
          </execution>
          <execution>
            <id>testkit</id>
            <phase>prepare-package</phase>
            <goals>
              <goal>copy-dependencies</goal>
            </goals>
            <configuration>
              <includeArtifactIds>parley-testkit</includeArtifactIds>
              <stripVersion>true</stripVersion>
              <outputDirectory>${project.build.directory}</outputDirectory>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-resources-plugin</artifactId>
        <executions>
          <!-- Runs after the jar is made, so only a build that finished leaves this file. -->
          <execution>
            <id>build-began</id>
            <phase>package</phase>
            <goals>
              <goal>copy-resources</goal>
            </goals>
            <configuration>
              <outputDirectory>${project.build.directory}</outputDirectory>
              <overwrite>true</overwrite>
              <resources>
                <resource>
                  <directory>src/main/launcher</directory>
                  <filtering>true</filtering>
                </resource>
              </resources>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- Coverage-guided fuzzing: mvn -Dquick -Pfuzz -pl samples -am test-compile -Dfuzz.seconds=3600 -->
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
            <!-- Bound to a phase: a bare exec:exec would also run in the modules that -am adds. -->
            <executions>
              <execution>
                <id>fuzz</id>
                <phase>test-compile</phase>
                <goals>
                  <goal>exec</goal>
                </goals>
              </execution>
            </executions>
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
                <argument>--target_class=io.parley.samples.solve.ReaderFuzzer</argument>
                <argument>--instrumentation_includes=io.parley.samples.**</argument>
                <argument>--custom_hook_includes=io.parley.samples.**</argument>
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
