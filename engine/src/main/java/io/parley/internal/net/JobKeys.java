package io.parley.internal.net;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.hierynomus.asn1.ASN1InputStream;
import com.hierynomus.asn1.ASN1OutputStream;
import com.hierynomus.asn1.ASN1Parser;
import com.hierynomus.asn1.ASN1Serializer;
import com.hierynomus.asn1.encodingrules.ASN1Decoder;
import com.hierynomus.asn1.encodingrules.ASN1Encoder;
import com.hierynomus.asn1.encodingrules.der.DERDecoder;
import com.hierynomus.asn1.encodingrules.der.DEREncoder;
import com.hierynomus.asn1.types.ASN1Encoding;
import com.hierynomus.asn1.types.ASN1Object;
import com.hierynomus.asn1.types.ASN1Tag;
import com.hierynomus.asn1.types.ASN1TagClass;
import com.hierynomus.asn1.types.constructed.ASN1Sequence;
import com.hierynomus.asn1.types.constructed.ASN1Set;
import com.hierynomus.asn1.types.primitive.ASN1Integer;
import com.hierynomus.asn1.types.primitive.ASN1ObjectIdentifier;
import com.hierynomus.asn1.types.string.ASN1BitString;
import com.hierynomus.asn1.types.string.ASN1OctetString;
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
import java.util.List;
import java.util.Set;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLSession;
import javax.net.ssl.TrustManagerFactory;
import org.apache.pekko.remote.artery.tcp.SSLEngineProvider;
import org.jspecify.annotations.Nullable;
import scala.Option;

/**
 * TLS for one job, with no files: every rank derives the same Ed25519 key from the job's secret,
 * and trusts no other. Both ends of a connection must show it.
 */
public final class JobKeys implements SSLEngineProvider {
  private static final char[] NO_PASSWORD = {};
  private static final int PRINTABLE_STRING = 19;
  private static final int UTC_TIME = 23;
  private static final int GENERALIZED_TIME = 24;
  private static final int STRETCH_ROUNDS = 10_000;

  private final String secret;
  private @Nullable SSLContext context;

  public JobKeys(String secret) {
    this.secret = secret;
  }

  /** Made at first use, since that takes longer than starting a rank. */
  private synchronized SSLContext context() {
    if (context == null) {
      context = contextFor(secret);
    }
    return context;
  }

  private static SSLContext contextFor(String secret) {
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
      SSLContext context = SSLContext.getInstance("TLSv1.3");
      context.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
      return context;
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
    SSLEngine engine = context().createSSLEngine();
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
  private static Certificate certify(KeyPair pair) throws GeneralSecurityException, IOException {
    var ed25519 = sequence(new ASN1ObjectIdentifier("1.3.101.112"));
    var commonName =
        sequence(new ASN1ObjectIdentifier("2.5.4.3"), text(PRINTABLE_STRING, "Parley job"));
    var name = sequence(new ASN1Set(Set.of(commonName)));
    var always =
        sequence(text(UTC_TIME, "700101000000Z"), text(GENERALIZED_TIME, "99991231235959Z"));
    ASN1Sequence key =
        new ASN1InputStream(new DERDecoder(), pair.getPublic().getEncoded()).readObject();
    var body = sequence(new ASN1Integer(1), ed25519, name, always, name, key);
    Signature signer = Signature.getInstance("Ed25519");
    signer.initSign(pair.getPrivate());
    signer.update(der(body));
    byte[] signed = der(sequence(body, ed25519, new ASN1BitString(signer.sign(), 0)));
    return CertificateFactory.getInstance("X.509")
        .generateCertificate(new ByteArrayInputStream(signed));
  }

  private static ASN1Sequence sequence(ASN1Object<?>... parts) {
    return new ASN1Sequence(List.of(parts));
  }

  /** The library has no types for text or time, which are octet strings under other tags. */
  private static ASN1OctetString text(int tag, String text) {
    return new ASN1OctetString(
        new ASN1Tag<ASN1OctetString>(ASN1TagClass.UNIVERSAL, tag, ASN1Encoding.PRIMITIVE) {
          @Override
          public ASN1Parser<ASN1OctetString> newParser(ASN1Decoder decoder) {
            return new ASN1OctetString.Parser(decoder);
          }

          @Override
          public ASN1Serializer<ASN1OctetString> newSerializer(ASN1Encoder encoder) {
            return new ASN1OctetString.Serializer(encoder);
          }
        },
        text.getBytes(UTF_8));
  }

  private static byte[] der(ASN1Sequence value) throws IOException {
    var bytes = new ByteArrayOutputStream();
    new ASN1OutputStream(new DEREncoder(), bytes).writeObject(value);
    return bytes.toByteArray();
  }
}
