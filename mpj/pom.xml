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
  <artifactId>parley-mpj</artifactId>
  <description>The mpiJava 1.2 API, as MPJ Express has it, on Parley</description>

  <properties>
    <module.name>io.parley.mpj</module.name>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.parley</groupId>
      <artifactId>parley-engine</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>
</project>
