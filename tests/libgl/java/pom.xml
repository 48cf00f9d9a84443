<?xml version="1.0" encoding="UTF-8"?>
<!-- Only names the libraries: tests/libgl/draws/games.rs copies them to a folder and calls javac itself. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>glslate</groupId>
  <artifactId>games</artifactId>
  <version>0</version>
  <packaging>pom</packaging>

  <properties>
    <lwjgl.version>3.3.3</lwjgl.version>
    <lwjgl.natives>natives-linux</lwjgl.natives>
    <jme.version>3.7.0-stable</jme.version>
    <gdx.version>1.12.1</gdx.version>
  </properties>

  <profiles>
    <profile>
      <id>arm64</id>
      <activation><os><arch>aarch64</arch></os></activation>
      <properties><lwjgl.natives>natives-linux-arm64</lwjgl.natives></properties>
    </profile>
  </profiles>

  <dependencies>
    <dependency>
      <groupId>org.lwjgl</groupId><artifactId>lwjgl</artifactId><version>${lwjgl.version}</version>
    </dependency>
    <dependency>
      <groupId>org.lwjgl</groupId><artifactId>lwjgl</artifactId><version>${lwjgl.version}</version>
      <classifier>${lwjgl.natives}</classifier>
    </dependency>
    <dependency>
      <groupId>org.lwjgl</groupId><artifactId>lwjgl-egl</artifactId><version>${lwjgl.version}</version>
    </dependency>
    <dependency>
      <groupId>org.lwjgl</groupId><artifactId>lwjgl-opengl</artifactId><version>${lwjgl.version}</version>
    </dependency>
    <dependency>
      <groupId>org.lwjgl</groupId><artifactId>lwjgl-opengl</artifactId><version>${lwjgl.version}</version>
      <classifier>${lwjgl.natives}</classifier>
    </dependency>
    <dependency>
      <groupId>org.joml</groupId><artifactId>joml</artifactId><version>1.10.5</version>
    </dependency>
    <dependency>
      <groupId>org.jmonkeyengine</groupId><artifactId>jme3-core</artifactId><version>${jme.version}</version>
    </dependency>
    <dependency>
      <groupId>org.jmonkeyengine</groupId><artifactId>jme3-desktop</artifactId><version>${jme.version}</version>
    </dependency>
    <dependency>
      <groupId>org.jmonkeyengine</groupId><artifactId>jme3-lwjgl3</artifactId><version>${jme.version}</version>
      <!-- Windows, sound and OpenCL are not used. -->
      <exclusions>
        <exclusion><groupId>org.lwjgl</groupId><artifactId>*</artifactId></exclusion>
        <exclusion><groupId>org.lwjglx</groupId><artifactId>*</artifactId></exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>com.badlogicgames.gdx</groupId><artifactId>gdx-backend-lwjgl3</artifactId><version>${gdx.version}</version>
      <!-- With it on the class path, LWJGL would take another allocator in every program. -->
      <exclusions>
        <exclusion><groupId>org.lwjgl</groupId><artifactId>lwjgl-jemalloc</artifactId></exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>com.badlogicgames.gdx</groupId><artifactId>gdx-platform</artifactId><version>${gdx.version}</version>
      <classifier>natives-desktop</classifier>
    </dependency>
  </dependencies>
</project>
