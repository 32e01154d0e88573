package io.parley.internal.launcher.process;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.parley.internal.launcher.process.Hostfile.Share;
import io.parley.internal.launcher.program.LaunchException;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class HostfileTest {
  private static final List<Share> TWO_AND_ONE =
      List.of(new Share("a", List.of(0, 1)), new Share("b", List.of(2)));

  @TempDir Path directory;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "a slots=2\nb slots=1\n",
        "a:2\nb",
        "a\na\nb\n",
        "a:2\r\nb\r\n",
        "a:2\rb\r",
        "# the rack\n\n  a\tslots = 2  # fast\n \nb#slow\n",
        "a Slots=2 max_slots=8\nb max-slots=4\n",
        "a cpu=2\nb count=1 slots_max=4\nc\n^c\n",
        "a:2 binding=user:0,1\nb:1 binding=core\n",
        "a np=2 gpus=1\nb:ppn=1\n",
        "a/0\na/1\nb/0\n",
        "a/0*2\nb:ncpus=4:mpiprocs=1\n",
        "a\u00a0slots=02\nb\n\u001a"
      })
  void everyFormMeansTheSame(String text) throws Exception {
    assertThat(read(text).place(3)).isEqualTo(TWO_AND_ONE);
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
  void aByteOrderMarkIsUnderstood(String charset) throws Exception {
    Path file = directory.resolve("hosts");
    Files.writeString(file, "\uFEFFa:2 # größer\r\nb\r\n", Charset.forName(charset));
    assertThat(Hostfile.read(file).place(3)).isEqualTo(TWO_AND_ONE);
  }

  @Test
  void ranksFillTheSlotsInOrderAndStartOver() throws Exception {
    Hostfile hosts = read("a:2\nb\n");
    assertThat(hosts.place(1)).containsExactly(new Share("a", List.of(0)));
    assertThat(hosts.place(7))
        .containsExactly(new Share("a", List.of(0, 1, 3, 4, 6)), new Share("b", List.of(2, 5)));
  }

  @Test
  void aHostMayHaveAUserOrBeAnAddress() throws Exception {
    List<Share> shares = read("me@n-1.example\n192.0.2.1:1\nme@[2001:db8::1]:1\n").place(3);
    assertThat(shares)
        .extracting(Share::host)
        .containsExactly("me@n-1.example", "192.0.2.1", "me@2001:db8::1");
    assertThat(shares)
        .extracting(Share::name)
        .containsExactly("n-1.example", "192.0.2.1", "2001:db8::1");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          -v              | -v             | is no host name
          b,c             | b,c            | is no host name
          node[1-4]x      | node[1-4]x     | is no host name
          b c             | c              | is not understood
          b slot=2        | slot=2         | is not understood
          b:2 slots=2     | slots=2        | is a second count
          b slots=0       | 0              | is no count of slots
          b:two           | two            | is no count of slots
          b:9999999999    | 9999999999     | is no count of slots
          """)
  void aMistakeIsNamedWithItsLine(String line, String word, String problem) {
    assertThatThrownBy(() -> read("# hosts\na\n" + line))
        .isInstanceOf(LaunchException.class)
        .hasMessageContaining("hosts, line 3: '" + word + "' " + problem);
  }

  @Test
  void aLineMayNameAUserAPortAndAnInterface() throws Exception {
    Hostfile hosts =
        read("a username=me port=2222 slots=2\nb:1:b-ib\nc user=you ifhn=10.0.0.3\n2001:db8::1\n");
    assertThat(hosts.place(hosts.slots()))
        .containsExactly(
            new Share("me@a", "2222", "", List.of(0, 1)),
            new Share("b", "", "b-ib", List.of(2)),
            new Share("you@c", "", "10.0.0.3", List.of(3)),
            new Share("2001:db8::1", List.of(4)));
  }

  @Test
  void aFileThatIsNoHostfileIsRefused() {
    assertThatThrownBy(() -> read("# none\n\n")).hasMessageContaining("names no host");
    assertThatThrownBy(() -> read("a\n".repeat(1 << 20))).hasMessageContaining("larger than 1 MiB");
    assertThatThrownBy(() -> Hostfile.read(directory.resolve("absent")))
        .hasMessageContaining("there is no hostfile");
    assertThatThrownBy(() -> Hostfile.read(directory)).hasMessageContaining("cannot read");
  }

  private Hostfile read(String text) throws IOException, LaunchException {
    return Hostfile.read(Files.writeString(directory.resolve("hosts"), text));
  }
}
