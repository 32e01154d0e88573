package io.parley.samples.contract;

import static java.util.stream.Collectors.joining;

import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigRenderOptions;
import com.typesafe.config.ConfigResolveOptions;
import java.io.IOException;
import java.lang.annotation.Repeatable;
import java.lang.annotation.Retention;
import java.lang.annotation.Target;
import java.lang.reflect.AnnotatedType;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.net.URISyntaxException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Model.PositionalParamSpec;

/** Describes what users can rely on, in lines that each name their subject in full. */
final class ApiListing {
  private static final int SHOWN_MODIFIERS =
      Modifier.PUBLIC | Modifier.PROTECTED | Modifier.STATIC | Modifier.FINAL | Modifier.ABSTRACT;

  private ApiListing() {}

  /** Every visible type in the package of this one. */
  static List<String> ofPackage(Class<?> known) throws Exception {
    var lines = new ArrayList<String>();
    for (String name : classesBeside(known)) {
      Class<?> type = Class.forName(name, false, known.getClassLoader());
      if (isVisible(type)) {
        lines.addAll(ofType(type));
      }
    }
    return lines;
  }

  /** Its declaration and members, with those that it inherits from a type that is not public. */
  static List<String> ofType(Class<?> type) throws IllegalAccessException {
    var members = new ArrayList<String>();
    addMembers(type, members);
    for (Constructor<?> constructor : type.getDeclaredConstructors()) {
      if (isVisible(constructor)) {
        members.add("new" + signature(constructor) + ": " + modifiers(constructor.getModifiers()));
      }
    }
    return Stream.concat(
            Stream.of(": " + shortened(declaration(type))),
            members.stream().map(member -> "." + shortened(member)).sorted())
        .map(type.getName()::concat)
        .toList();
  }

  static List<String> ofSettings() {
    return ConfigFactory.parseResources("reference.conf")
        .withOnlyPath("parley")
        .resolve(ConfigResolveOptions.noSystem())
        .entrySet()
        .stream()
        .map(key -> key.getKey() + " = " + key.getValue().render(ConfigRenderOptions.concise()))
        .sorted()
        .toList();
  }

  static List<String> ofCommand(CommandLine command) {
    CommandSpec spec = command.getCommandSpec();
    var lines = new ArrayList<>(List.of(spec.qualifiedName()));
    for (OptionSpec option : spec.options()) {
      for (String name : option.hidden() ? new String[0] : option.names()) {
        boolean flag = option.arity().max() == 0;
        lines.add(spec.qualifiedName() + " " + name + (flag ? "" : " " + value(option)));
      }
    }
    for (PositionalParamSpec positional : spec.positionalParameters()) {
      lines.add(spec.qualifiedName() + " argument " + positional.index() + " " + value(positional));
    }
    command.getSubcommands().values().stream()
        .filter(subcommand -> !subcommand.getCommandSpec().usageMessage().hidden())
        .forEach(subcommand -> lines.addAll(ofCommand(subcommand)));
    return lines.stream().sorted().toList();
  }

  private static String value(ArgSpec argument) {
    Iterable<String> choices = argument.completionCandidates();
    return (choices == null ? "VALUE" : String.join("|", choices))
        + (argument.isMultiValue() ? "..." : "")
        + (argument.required() ? " (required)" : "");
  }

  private static List<String> classesBeside(Class<?> known) throws IOException, URISyntaxException {
    Path place = Path.of(known.getProtectionDomain().getCodeSource().getLocation().toURI());
    String directory = known.getPackageName().replace('.', '/');
    try (FileSystem jar = Files.isDirectory(place) ? null : FileSystems.newFileSystem(place);
        Stream<Path> files =
            Files.list(jar == null ? place.resolve(directory) : jar.getPath(directory))) {
      return files
          .map(file -> file.getFileName().toString())
          .filter(file -> file.endsWith(".class"))
          .map(file -> known.getPackageName() + "." + file.replace(".class", ""))
          .sorted()
          .toList();
    }
  }

  private static String declaration(Class<?> type) {
    String kind =
        type.isAnnotation()
            ? "@interface"
            : type.isInterface()
                ? "interface"
                : type.isEnum() ? "enum" : type.isRecord() ? "record" : "class";
    List<Type> supertypes = new ArrayList<>(List.of(type.getGenericInterfaces()));
    if (type.getSuperclass() != null && type.getSuperclass() != Object.class) {
      supertypes.addFirst(type.getGenericSuperclass());
    }
    return modifiers(type.getModifiers() & ~(type.isInterface() ? Modifier.ABSTRACT : 0))
        + (type.isSealed() ? " sealed " : " ")
        + kind
        + variables(type.getTypeParameters())
        + list(" is ", supertypes.toArray(Type[]::new), Type::getTypeName, "")
        + Stream.of(Target.class, Retention.class, Repeatable.class)
            .map(type::getAnnotation)
            .filter(Objects::nonNull)
            .map(annotation -> " " + annotation)
            .collect(joining());
  }

  private static void addMembers(Class<?> type, List<String> members)
      throws IllegalAccessException {
    for (Field field : type.getDeclaredFields()) {
      if (isVisible(field)) {
        members.add(describe(field));
      }
    }
    for (Method method : type.getDeclaredMethods()) {
      if (isVisible(method)) {
        members.add(describe(method));
      }
    }
    for (Class<?> parent :
        Stream.concat(Stream.ofNullable(type.getSuperclass()), Stream.of(type.getInterfaces()))
            .toList()) {
      if (!isVisible(parent)) {
        addMembers(parent, members);
      }
    }
  }

  /** A constant's value counts, since callers are compiled with a copy of it. */
  private static String describe(Field field) throws IllegalAccessException {
    boolean constant =
        Modifier.isStatic(field.getModifiers())
            && (field.getType().isPrimitive() || field.getType() == String.class);
    return "%s: %s %s%s"
        .formatted(
            field.getName(),
            modifiers(field.getModifiers()),
            field.getAnnotatedType(),
            constant && field.trySetAccessible() ? " = " + field.get(null) : "");
  }

  private static String describe(Method method) {
    Object fallback = method.getDefaultValue();
    return "%s%s: %s %s%s"
        .formatted(
            method.getName(),
            signature(method),
            modifiers(method.getModifiers()),
            method.getAnnotatedReturnType(),
            fallback == null ? "" : " default " + valueOf(fallback));
  }

  private static String valueOf(Object arrayOrNot) {
    String wrapped = Arrays.deepToString(new Object[] {arrayOrNot});
    return wrapped.substring(1, wrapped.length() - 1);
  }

  private static String signature(Executable executable) {
    String parameters =
        list("", executable.getAnnotatedParameterTypes(), AnnotatedType::toString, "");
    return variables(executable.getTypeParameters())
        + "("
        + (executable.isVarArgs() ? parameters.replaceFirst("\\[]$", "...") : parameters)
        + ")"
        + list(" throws ", executable.getGenericExceptionTypes(), Type::getTypeName, "");
  }

  private static String variables(TypeVariable<?>[] variables) {
    return list(
        "<",
        variables,
        variable -> variable + list(" extends ", variable.getBounds(), Type::getTypeName, ""),
        ">");
  }

  private static <T> String list(String before, T[] items, Function<T, String> text, String after) {
    return items.length == 0
        ? ""
        : Stream.of(items).map(text).collect(joining(", ", before, after));
  }

  private static String modifiers(int modifiers) {
    return Modifier.toString(modifiers & SHOWN_MODIFIERS);
  }

  private static String shortened(String text) {
    return text.replace("org.jspecify.annotations.Nullable()", "Nullable")
        .replaceAll("\\b(java\\.lang(\\.annotation)?|java\\.util|io\\.parley)\\.(?=[A-Z])", "");
  }

  private static boolean isVisible(Class<?> type) {
    return isExported(type.getModifiers())
        && (type.getEnclosingClass() == null || isVisible(type.getEnclosingClass()));
  }

  private static boolean isVisible(Member member) {
    return isExported(member.getModifiers()) && !member.isSynthetic();
  }

  private static boolean isExported(int modifiers) {
    return Modifier.isPublic(modifiers) || Modifier.isProtected(modifiers);
  }
}
