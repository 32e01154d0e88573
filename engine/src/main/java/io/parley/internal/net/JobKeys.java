package io.parley.internal.net;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.KeyStore;
import java.security.SecureRandom;
import java.security.Signature;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.security.spec.NamedParameterSpec;
import java.util.Arrays;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLSession;
import javax.net.ssl.TrustManagerFactory;
import javax.security.auth.x500.X500Principal;
import org.apache.pekko.remote.artery.tcp.SSLEngineProvider;
import scala.Option;

/**
 * TLS for one job, with no files: every rank derives the same Ed25519 key from the job's secret,
 * and trusts no other. Both ends of a connection must show it.
 */
public final class JobKeys implements SSLEngineProvider {
  private static final char[] NO_PASSWORD = {};
  private static final int SEQUENCE = 0x30;
  private static final int STRETCH_ROUNDS = 10_000;

  private final SSLContext context;

  public JobKeys(String secret) {
    try {
      KeyPair pair = derive(secret);
      Certificate certificate = certify(pair);
      KeyStore store = KeyStore.getInstance("JKS");
      store.load(null, null);
      store.setKeyEntry("job", pair.getPrivate(), NO_PASSWORD, new Certificate[] {certificate});
      var keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
      keys.init(store, NO_PASSWORD);
      var trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
      trust.init(store);
      context = SSLContext.getInstance("TLSv1.3");
      context.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
    } catch (GeneralSecurityException | IOException missing) {
      throw new IllegalStateException("this JDK cannot do TLS 1.3 with Ed25519", missing);
    }
  }

  @Override
  public SSLEngine createServerSSLEngine(String host, int port) {
    SSLEngine engine = engine(false);
    engine.setNeedClientAuth(true);
    return engine;
  }

  @Override
  public SSLEngine createClientSSLEngine(String host, int port) {
    return engine(true);
  }

  @Override
  public Option<Throwable> verifyClientSession(String host, SSLSession session) {
    return Option.empty();
  }

  @Override
  public Option<Throwable> verifyServerSession(String host, SSLSession session) {
    return Option.empty();
  }

  private SSLEngine engine(boolean client) {
    SSLEngine engine = context.createSSLEngine();
    engine.setUseClientMode(client);
    engine.setEnabledProtocols(new String[] {"TLSv1.3"});
    return engine;
  }

  private static KeyPair derive(String secret) throws GeneralSecurityException {
    var recipe =
        new PBEKeySpec(secret.toCharArray(), "Parley job key".getBytes(UTF_8), STRETCH_ROUNDS, 256);
    byte[] seed =
        SecretKeyFactory.getInstance("PBKDF2WithHmacSHA256").generateSecret(recipe).getEncoded();
    KeyPairGenerator generator = KeyPairGenerator.getInstance("Ed25519");
    // An Ed25519 private key is its 32 random bytes, and only a generator gives the public one.
    generator.initialize(
        NamedParameterSpec.ED25519,
        new SecureRandom() {
          @Override
          public void nextBytes(byte[] bytes) {
            System.arraycopy(seed, 0, bytes, 0, bytes.length);
          }
        });
    return generator.generateKeyPair();
  }

  /** The least that X.509 allows. The JDK can read a certificate, but has no way to make one. */
  private static Certificate certify(KeyPair pair) throws GeneralSecurityException {
    byte[] ed25519 = der(SEQUENCE, der(0x06, new byte[] {0x2b, 0x65, 0x70}));
    byte[] name = new X500Principal("CN=Parley job").getEncoded();
    byte[] always =
        der(
            SEQUENCE,
            der(0x17, "700101000000Z".getBytes(UTF_8)),
            der(0x18, "99991231235959Z".getBytes(UTF_8)));
    byte[] body =
        der(
            SEQUENCE,
            der(0x02, new byte[] {1}),
            ed25519,
            name,
            always,
            name,
            pair.getPublic().getEncoded());
    Signature signer = Signature.getInstance("Ed25519");
    signer.initSign(pair.getPrivate());
    signer.update(body);
    byte[] signed = der(SEQUENCE, body, ed25519, der(0x03, new byte[] {0}, signer.sign()));
    return CertificateFactory.getInstance("X.509")
        .generateCertificate(new ByteArrayInputStream(signed));
  }

  /** For up to 255 bytes of content. */
  private static byte[] der(int tag, byte[]... parts) {
    int length = Arrays.stream(parts).mapToInt(part -> part.length).sum();
    var out = new ByteArrayOutputStream();
    out.write(tag);
    if (length > Byte.MAX_VALUE) {
      out.write(0x81);
    }
    out.write(length);
    Arrays.stream(parts).forEach(out::writeBytes);
    return out.toByteArray();
  }
}
