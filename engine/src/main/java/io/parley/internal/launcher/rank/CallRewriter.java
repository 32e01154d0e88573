package io.parley.internal.launcher.rank;

import java.lang.classfile.Attributes;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassModel;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.CodeElement;
import java.lang.classfile.CodeModel;
import java.lang.classfile.Opcode;
import java.lang.classfile.constantpool.MemberRefEntry;
import java.lang.classfile.constantpool.PoolEntry;
import java.lang.classfile.instruction.FieldInstruction;
import java.lang.classfile.instruction.InvokeDynamicInstruction;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDesc;
import java.lang.constant.DirectMethodHandleDesc;
import java.lang.constant.DynamicCallSiteDesc;
import java.lang.constant.MethodHandleDesc;
import java.lang.constant.MethodTypeDesc;
import java.util.Map;
import java.util.Set;

/**
 * Redirects a class's uses of what belongs to the whole process, such as {@code System.exit}, to
 * the method of the same name in {@link RankCalls}.
 */
final class CallRewriter {
  private static final ClassDesc TARGET = ClassDesc.of(RankCalls.class.getName());
  private static final ClassDesc RUNTIME = ClassDesc.of(Runtime.class.getName());

  private static final Map<String, Set<String>> MEMBERS =
      Map.of(
          "Ljava/lang/System;", Set.of("exit", "in", "out", "err", "setIn", "setOut", "setErr"),
          "Ljava/lang/Runtime;", Set.of("exit", "halt", "addShutdownHook", "removeShutdownHook"),
          "Ljava/lang/IO;", Set.of("readln"));

  /** Computing stack maps would load the program's classes, and the old ones still hold. */
  private static final ClassFile FORMAT = ClassFile.of(ClassFile.StackMapsOption.DROP_STACK_MAPS);

  private CallRewriter() {}

  static byte[] rewrite(byte[] bytes) {
    ClassModel type = FORMAT.parse(bytes);
    for (PoolEntry entry : type.constantPool()) {
      if (entry instanceof MemberRefEntry member && isRedirected(member)) {
        return FORMAT.transformClass(
            type,
            ClassTransform.transformingMethods(
                (method, part) -> {
                  if (part instanceof CodeModel code) {
                    method.withCode(out -> rewrite(code, out));
                  } else {
                    method.with(part);
                  }
                }));
      }
    }
    return bytes;
  }

  private static void rewrite(CodeModel code, CodeBuilder out) {
    for (CodeElement element : code) {
      switch (element) {
        case FieldInstruction read when isRedirected(read.field()) ->
            out.invokestatic(
                TARGET, read.name().stringValue(), MethodTypeDesc.of(read.typeSymbol()));
        case InvokeInstruction call when isRedirected(call.method()) ->
            out.invokestatic(
                TARGET,
                call.name().stringValue(),
                call.opcode() == Opcode.INVOKESTATIC
                    ? call.typeSymbol()
                    : call.typeSymbol().insertParameterTypes(0, RUNTIME));
        case InvokeDynamicInstruction site
            when site.bootstrapArgs().stream().anyMatch(CallRewriter::isRedirected) ->
            out.invokedynamic(
                DynamicCallSiteDesc.of(
                    site.bootstrapMethod(),
                    site.name().stringValue(),
                    site.typeSymbol(),
                    site.bootstrapArgs().stream()
                        .map(CallRewriter::redirect)
                        .toArray(ConstantDesc[]::new)));
        default -> out.with(element);
      }
    }
    code.findAttribute(Attributes.stackMapTable()).ifPresent(out::with);
  }

  /** For a method reference, such as {@code System::exit}. */
  private static ConstantDesc redirect(ConstantDesc argument) {
    return argument instanceof DirectMethodHandleDesc handle && isRedirected(handle)
        ? MethodHandleDesc.ofMethod(
            DirectMethodHandleDesc.Kind.STATIC,
            TARGET,
            handle.methodName(),
            handle.invocationType())
        : argument;
  }

  private static boolean isRedirected(ConstantDesc argument) {
    return argument instanceof DirectMethodHandleDesc handle
        && isRedirected(handle.owner(), handle.methodName());
  }

  private static boolean isRedirected(MemberRefEntry member) {
    return isRedirected(member.owner().asSymbol(), member.name().stringValue());
  }

  private static boolean isRedirected(ClassDesc owner, String name) {
    return MEMBERS.getOrDefault(owner.descriptorString(), Set.of()).contains(name);
  }
}
