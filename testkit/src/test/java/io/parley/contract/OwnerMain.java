package io.parley.contract;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.parley.internal.remote.Access;
import io.parley.internal.remote.RemoteMemoryException;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.HexFormat;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/**
 * The other side of {@link ChildOwner}: answers each line with a line, and polls its end meanwhile,
 * since some back ends move nothing otherwise. It ends with its input, so it cannot be orphaned.
 */
final class OwnerMain {
  static final String REOPEN = "reopen";
  private static final String END = "end";

  private OwnerMain() {}

  /** The argument names a {@link MemoryProvider}. */
  public static void main(String[] args) throws Exception {
    MemoryProvider provider =
        Class.forName(args[0])
            .asSubclass(MemoryProvider.class)
            .getDeclaredConstructor()
            .newInstance();
    var requests = new LinkedBlockingQueue<String>();
    Thread.ofPlatform()
        .daemon()
        .start(
            () -> {
              try {
                new BufferedReader(new InputStreamReader(System.in, UTF_8))
                    .lines()
                    .forEach(requests::add);
              } finally {
                requests.add(END);
              }
            });
    while (serve(provider, requests)) {
      System.out.println();
    }
  }

  /** Serves one end until it is closed, and returns whether another is wanted. */
  private static boolean serve(MemoryProvider provider, BlockingQueue<String> requests)
      throws InterruptedException, RemoteMemoryException {
    try (var owner = new LocalOwner(provider)) {
      while (true) {
        String request = requests.poll(50, TimeUnit.MICROSECONDS);
        if (END.equals(request) || REOPEN.equals(request)) {
          return REOPEN.equals(request);
        } else if (request != null) {
          System.out.println(answer(owner, request.split(" ", -1)));
        }
        owner.poll();
      }
    }
  }

  private static String answer(LocalOwner owner, String[] words) throws RemoteMemoryException {
    int number = words.length > 1 ? Integer.parseInt(words[1]) : 0;
    return switch (words[0]) {
      case "address" -> HexFormat.of().formatHex(owner.address());
      case "expose" -> {
        Owner.Region region =
            owner.expose(number, Long.parseLong(words[2]), Access.valueOf(words[3]));
        yield region.id() + " " + region.key() + " " + region.address();
      }
      case "read" -> HexFormat.of().formatHex(owner.read(number));
      case "revoke" -> String.valueOf(owner.revoke(number));
      case "release" -> {
        owner.release(number);
        yield "";
      }
      case "closeArena" -> {
        owner.closeArena(number);
        yield "";
      }
      default -> throw new IllegalArgumentException("unknown request " + words[0]);
    };
  }
}
