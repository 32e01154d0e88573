package io.parley.samples;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.assignableTo;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaAccess;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.lang.foreign.MemorySegment;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.Timer;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.UnaryOperator;
import java.util.random.RandomGenerator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What each module may know and do. It is here because this module's class path has them all. */
class ModuleRulesTest {
  private static final JavaClasses PARLEY =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("io.parley", "mpi");

  /** Each module's packages from the bottom up. A package uses only those before it. */
  private static final Map<String, List<String>> LAYERS =
      Map.of(
          "protocols",
          internal(
              "layout",
              "wire",
              "link",
              "remote",
              "match",
              "reduce",
              "actor",
              "group",
              "channel",
              "request",
              "membership",
              "schedule",
              "algorithm",
              "collective",
              "agreement",
              "window",
              "lending"),
          "aeron-transport",
          internal("aeron"),
          "rdma-module",
          internal("linux", "rdma", "rdma.fabric"),
          "engine",
          Stream.of(
                  internal(
                      "util",
                      "settings",
                      "net",
                      "host",
                      "runtime",
                      "diagnostics",
                      "cluster",
                      "bulk",
                      "job"),
                  List.of("io.parley"),
                  internal(
                      "serialization",
                      "launcher.output",
                      "launcher.program",
                      "launcher.rank",
                      "launcher.process",
                      "launcher.remote",
                      "launcher",
                      "doctor",
                      "cli"))
              .flatMap(List::stream)
              .toList(),
          "testkit",
          List.of("io.parley.testkit.internal", "io.parley.testkit"),
          "mpj",
          List.of("mpi"),
          "samples",
          List.of("io.parley.samples.."));

  /** A module's build directory, or its jar in a local repository. */
  private static final Pattern LOCATION =
      Pattern.compile(".*/(?:([\\w-]+)/target/|parley-([\\w-]+)/[^/]+/[^/]+\\.jar!)");

  @Test
  void eachPackageLivesInItsOwnModule() {
    assertThat(PARLEY.stream().map(ModuleRulesTest::moduleOf).distinct())
        .containsExactlyInAnyOrderElementsOf(LAYERS.keySet());
    LAYERS.forEach(
        (module, packages) ->
            classes()
                .that(in(module))
                .should()
                .resideInAnyPackage(packages.toArray(String[]::new))
                .check(PARLEY));
  }

  @Test
  void eachPackageUsesOnlyTheLayersBelowIt() {
    for (List<String> layers : LAYERS.values()) {
      for (int i = 1; i < layers.size(); i++) {
        noClasses()
            .that()
            .resideInAnyPackage(layers.subList(0, i).toArray(String[]::new))
            .should()
            .dependOnClassesThat()
            .resideInAPackage(layers.get(i))
            .check(PARLEY);
      }
    }
  }

  @Test
  void packagesFormNoCycle() {
    slices().matching("io.(**)").should().beFreeOfCycles().check(PARLEY);
  }

  /**
   * The classes that may reflect load a user's class, a sample, a library's, or one that the JDK
   * hides.
   */
  @Test
  void theLibraryReachesItsOwnClassesWithoutReflection() {
    DescribedPredicate<JavaAccess<?>> reflection =
        accessTo(
            "java\\.lang\\.Class\\.(forName|get(Declared)?(Constructor|Method|Field)s?)"
                + "|.*\\.(loadClass|(try)?[sS]etAccessible|privateLookupIn)");
    assertThat(
            PARLEY
                .that(in("protocols", "aeron-transport", "rdma-module", "engine", "testkit"))
                .stream()
                .filter(type -> type.getAccessesFromSelf().stream().anyMatch(reflection))
                .map(JavaClass::getSimpleName))
        .containsExactlyInAnyOrder(
            "MainMethod",
            "ArteryNetwork",
            "SampleCatalog",
            "LibraryVersions",
            "RankLoader",
            "ShutdownHooks",
            "Signals");
  }

  @Test
  void dependenciesPointTowardsTheProtocols() {
    assertNeverUses("protocols", in("aeron-transport", "rdma-module", "engine", "samples"));
    assertNeverUses("aeron-transport", in("rdma-module", "engine", "samples"));
    assertNeverUses("rdma-module", in("aeron-transport", "engine", "samples"));
    assertNeverUses("engine", in("mpj", "samples"));
    for (String module :
        List.of("protocols", "aeron-transport", "rdma-module", "engine", "mpj", "samples")) {
      assertNeverUses(module, in("testkit"));
    }
  }

  @Test
  void protocolsStartNoThread() {
    assertNeverUses(
        "protocols",
        assignableTo(Thread.class)
            .or(assignableTo(ExecutorService.class))
            .or(assignableTo(Executors.class))
            .or(assignableTo(Timer.class)));
    assertProtocolsNeverCall("java\\.util\\..*\\.(\\w+Async|parallel\\w*)");
  }

  @Test
  void protocolsReadNoClockAndDrawNoRandomNumber() {
    assertNeverUses(
        "protocols", assignableTo(InstantSource.class).or(assignableTo(RandomGenerator.class)));
    assertProtocolsNeverCall(
        "java\\.lang\\.System\\.(nanoTime|currentTimeMillis|identityHashCode)");
    assertProtocolsNeverCall("java\\.time\\..*\\.now|java\\.lang\\.Math\\.random|.*\\.randomUUID");
    assertProtocolsNeverCall(
        "org\\.apache\\.pekko\\..*\\.(withTimers|schedule\\w*|setReceiveTimeout|ask\\w*)");
  }

  @Test
  void protocolsOpenNoFileOrSocket() {
    assertNeverUses(
        "protocols",
        resideInAnyPackage("java.nio.file..", "java.nio.channels..", "java.net..", "javax.net.."));
    assertProtocolsNeverCall(
        "java\\.io\\.(File|RandomAccessFile).*|java\\.lang\\.foreign\\.Linker\\..*");
  }

  @Test
  void transportsKnowNothingOfRanksTagsOrRequests() {
    for (String module : List.of("aeron-transport", "rdma-module")) {
      assertNeverUses(
          module,
          resideInAnyPackage(
              internal("match", "group", "channel", "request", "collective", "window")
                  .toArray(String[]::new)));
      assertNeverUses(
          module,
          describe(
              "the transport, which knows ranks",
              type -> type.getName().startsWith("io.parley.internal.link.Transport")));
      assertReadsNoHeaderField(module);
    }
  }

  @Test
  void theEngineHoldsNoProtocolLogic() {
    assertNeverUses(
        "engine",
        describe(
            "frame kinds", type -> type.getName().equals("io.parley.internal.wire.FrameKind")));
    assertNeverUses(
        "engine",
        describe(
            "match queues",
            type -> type.getName().matches("io\\.parley\\.internal\\.match\\.\\w*Queues?")));
    assertReadsNoHeaderField("engine");
  }

  @Test
  void onlyTheAeronTransportUsesAeron() {
    for (String module : List.of("protocols", "rdma-module", "engine")) {
      assertNeverUses(module, resideInAnyPackage("io.aeron.."));
    }
  }

  @Test
  void samplesUseOnlyThePublicInterface() {
    assertNeverUses("samples", resideInAnyPackage("io.parley.internal.."));
  }

  @Test
  void theMpjLayerUsesOnlyThePublicInterface() {
    assertNeverUses("mpj", resideInAnyPackage("io.parley.internal.."));
  }

  /** Both are a loop in Java, from which the optimising compiler of JDK 25 can drop stores. */
  @Test
  void nothingUsesTheSegmentCopyWithoutValueLayouts() {
    DescribedPredicate<JavaAccess<?>> unsafeCopy =
        describe(
            "MemorySegment.copyFrom, or MemorySegment.copy without value layouts",
            access ->
                access
                    .getTarget()
                    .getFullName()
                    .matches(
                        "java\\.lang\\.foreign\\.MemorySegment\\.(copyFrom\\(.*|copy\\([\\w.]+,"
                            + " long, .*)"));
    assertThat(new ClassFileImporter().importClass(UnsafeCopies.class).getAccessesFromSelf())
        .filteredOn(unsafeCopy)
        .hasSize(3);
    noClasses().should().accessTargetWhere(unsafeCopy).check(PARLEY);
  }

  /** A short fill is such a loop too. The other modules fill only memory that they allocated. */
  @Test
  void modulesThatHandleEveryKindOfMemoryNeverFillASegment() {
    for (String module : List.of("protocols", "aeron-transport", "engine", "testkit")) {
      assertNeverAccesses(module, "java\\.lang\\.foreign\\.MemorySegment\\.fill");
    }
  }

  /** Shows that the rule finds each form. */
  static final class UnsafeCopies {
    private UnsafeCopies() {}

    static UnaryOperator<MemorySegment> use(MemorySegment from, MemorySegment to) {
      MemorySegment.copy(from, 0, to, 0, 1);
      return to.copyFrom(from)::copyFrom;
    }
  }

  private static void assertNeverUses(
      String module, DescribedPredicate<? super JavaClass> forbidden) {
    noClasses().that(in(module)).should().dependOnClassesThat(forbidden).check(PARLEY);
  }

  private static void assertProtocolsNeverCall(String members) {
    assertNeverAccesses("protocols", members);
  }

  private static void assertReadsNoHeaderField(String module) {
    assertNeverAccesses(
        module,
        "io\\.parley\\.internal\\.wire\\.(Header|Frame)\\.(kind|context|tag|target|origin)");
  }

  private static void assertNeverAccesses(String module, String members) {
    noClasses().that(in(module)).should().accessTargetWhere(accessTo(members)).check(PARLEY);
  }

  private static DescribedPredicate<JavaAccess<?>> accessTo(String members) {
    return describe(
        members,
        access -> (access.getTargetOwner().getName() + "." + access.getName()).matches(members));
  }

  private static DescribedPredicate<JavaClass> in(String... modules) {
    return describe(
        "are in " + String.join(" or ", modules),
        type ->
            (type.getName().startsWith("io.parley.") || type.getName().startsWith("mpi."))
                && Set.of(modules).contains(moduleOf(type)));
  }

  private static String moduleOf(JavaClass type) {
    String location = type.getSource().orElseThrow().getUri().toString();
    Matcher matcher = LOCATION.matcher(location);
    assertThat(matcher.lookingAt()).as("%s is in a module", location).isTrue();
    return matcher.group(1) != null ? matcher.group(1) : matcher.group(2);
  }

  private static List<String> internal(String... names) {
    return List.of(names).stream().map(name -> "io.parley.internal." + name).toList();
  }
}
