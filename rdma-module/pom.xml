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
  <artifactId>parley-rdma-module</artifactId>
  <description>One-sided access to a peer's memory</description>

  <properties>
    <module.name>io.parley.rdma</module.name>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.parley</groupId>
      <artifactId>parley-protocols</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-api</artifactId>
    </dependency>
  </dependencies>
</project>
