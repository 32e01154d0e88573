<?xml version="1.0" encoding="UTF-8"?>
<!-- parley-VERSION.tar.gz. bin/parley knows it by the class-path file at its root. -->
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0"
          xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
          xsi:schemaLocation="http://maven.apache.org/ASSEMBLY/2.2.0 https://maven.apache.org/xsd/assembly-2.2.0.xsd">
  <id>archive</id>
  <formats>
    <format>tar.gz</format>
  </formats>

  <fileSets>
    <fileSet>
      <directory>${project.basedir}/../bin</directory>
      <outputDirectory>bin</outputDirectory>
      <includes>
        <include>parley</include>
      </includes>
      <fileMode>0755</fileMode>
      <directoryMode>0755</directoryMode>
    </fileSet>
    <fileSet>
      <directory>${project.basedir}/..</directory>
      <outputDirectory/>
      <includes>
        <include>LICENSE</include>
        <include>README.md</include>
        <include>CHANGELOG.md</include>
        <include>docs/**</include>
        <!-- What the manual links to. .ci/adoption checks that nothing is missing. -->
        <include>CONTRIBUTING.md</include>
        <include>*/README.md</include>
        <include>engine/src/main/resources/reference.conf</include>
        <include>samples/application/pom.xml</include>
        <include>samples/application/src/**</include>
        <include>samples/peers/**</include>
        <include>samples/src/main/java/**</include>
        <include>samples/src/test/java/io/parley/samples/commit/**</include>
      </includes>
      <fileMode>0644</fileMode>
      <directoryMode>0755</directoryMode>
    </fileSet>
    <fileSet>
      <directory>${project.basedir}/../engine/target/reports/apidocs</directory>
      <outputDirectory>javadoc/engine</outputDirectory>
      <fileMode>0644</fileMode>
      <directoryMode>0755</directoryMode>
    </fileSet>
    <fileSet>
      <directory>${project.basedir}/../testkit/target/reports/apidocs</directory>
      <outputDirectory>javadoc/testkit</outputDirectory>
      <fileMode>0644</fileMode>
      <directoryMode>0755</directoryMode>
    </fileSet>
    <fileSet>
      <directory>${project.basedir}/../mpj/target/reports/apidocs</directory>
      <outputDirectory>javadoc/mpj</outputDirectory>
      <fileMode>0644</fileMode>
      <directoryMode>0755</directoryMode>
    </fileSet>
    <fileSet>
      <directory>${project.build.directory}</directory>
      <outputDirectory/>
      <includes>
        <include>class-path</include>
        <include>parley-samples.jar</include>
        <include>parley-testkit.jar</include>
      </includes>
      <fileMode>0644</fileMode>
    </fileSet>
  </fileSets>

  <!-- Not target/lib, where a dropped dependency stays until a clean. -->
  <dependencySets>
    <dependencySet>
      <outputDirectory>lib</outputDirectory>
      <scope>runtime</scope>
      <useProjectArtifact>false</useProjectArtifact>
      <fileMode>0644</fileMode>
      <directoryMode>0755</directoryMode>
    </dependencySet>
  </dependencySets>
</assembly>
