package io.parley.internal.runtime;

import java.io.IOException;
import java.io.InputStream;
import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeElement;
import java.lang.classfile.CodeModel;
import java.lang.classfile.Instruction;
import java.lang.classfile.Label;
import java.lang.classfile.MethodModel;
import java.lang.classfile.Opcode;
import java.lang.classfile.instruction.BranchInstruction;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.classfile.instruction.LabelTarget;
import java.lang.classfile.instruction.LineNumber;
import java.lang.classfile.instruction.LookupSwitchInstruction;
import java.lang.classfile.instruction.ReturnInstruction;
import java.lang.classfile.instruction.SwitchCase;
import java.lang.classfile.instruction.TableSwitchInstruction;
import java.lang.classfile.instruction.ThrowInstruction;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/**
 * Reads from a class file which calls of a method lie on a failure path: code that runs only after
 * an exception, and then throws and never returns. Compilers put a copy of each {@code finally}
 * block, and of the {@code close()} of each resource, on such a path.
 */
final class FailurePaths {
  /** {@code line} is negative if the class has no line numbers. */
  record Call(int bytecodeIndex, int line, String callee, boolean failing) {}

  /** This class notes the exception in a variable, and branches on that before it closes. */
  private static final String SCALA_USING = "scala.util.Using$";

  private static final ClassValue<Map<String, List<Call>>> CALLS =
      new ClassValue<>() {
        @Override
        protected Map<String, List<Call>> computeValue(Class<?> type) {
          return new ConcurrentHashMap<>();
        }
      };

  private record Step(Instruction instruction, int bytecodeIndex, int line) {}

  private final List<Step> steps = new ArrayList<>();
  private final Map<Label, Integer> stepsByLabel = new HashMap<>();

  private FailurePaths(CodeModel code) {
    int bytecodeIndex = 0;
    int line = -1;
    for (CodeElement element : code) {
      switch (element) {
        case LabelTarget target -> stepsByLabel.put(target.label(), steps.size());
        case LineNumber number -> line = number.line();
        case Instruction instruction -> {
          steps.add(new Step(instruction, bytecodeIndex, line));
          bytecodeIndex += instruction.sizeInBytes();
        }
        default -> {}
      }
    }
  }

  /** All the calls in a frame's method, or none if it has no handler or cannot be read. */
  static List<Call> callsIn(StackWalker.StackFrame frame) {
    Class<?> type = frame.getDeclaringClass();
    return CALLS
        .get(type)
        .computeIfAbsent(frame.getMethodName() + frame.getDescriptor(), name -> read(type, name));
  }

  private static List<Call> read(Class<?> type, String signature) {
    String file = "/" + type.getName().replace('.', '/') + ".class";
    try (InputStream in = type.getResourceAsStream(file)) {
      if (in != null) {
        for (MethodModel method : ClassFile.of().parse(in.readAllBytes()).methods()) {
          if (signature.equals(
              method.methodName().stringValue() + method.methodType().stringValue())) {
            return method
                .code()
                .filter(code -> !code.exceptionHandlers().isEmpty())
                .map(code -> new FailurePaths(code).calls(type.getName().equals(SCALA_USING)))
                .orElse(List.of());
          }
        }
      }
      return List.of();
    } catch (IOException | IllegalArgumentException _) {
      return List.of();
    }
  }

  private List<Call> calls(boolean throwsOnlyAfterFailure) {
    BitSet orderly = throwsOnlyAfterFailure ? new BitSet() : reachableFrom(0);
    var calls = new ArrayList<Call>();
    for (int i = 0; i < steps.size(); i++) {
      Step step = steps.get(i);
      if (step.instruction instanceof InvokeInstruction call) {
        boolean failing = !orderly.get(i) && alwaysThrowsAfter(i);
        calls.add(new Call(step.bytecodeIndex, step.line, call.name().stringValue(), failing));
      }
    }
    return List.copyOf(calls);
  }

  private boolean alwaysThrowsAfter(int step) {
    List<Instruction> later =
        reachableFrom(step).stream().mapToObj(i -> steps.get(i).instruction).toList();
    return later.stream().anyMatch(ThrowInstruction.class::isInstance)
        && later.stream().noneMatch(ReturnInstruction.class::isInstance);
  }

  /** The steps that can follow this one while nothing is thrown, and itself. */
  private BitSet reachableFrom(int first) {
    var reached = new BitSet();
    var due = new ArrayDeque<>(List.of(first));
    while (!due.isEmpty()) {
      int step = due.remove();
      if (step < steps.size() && !reached.get(step)) {
        reached.set(step);
        Instruction instruction = steps.get(step).instruction;
        jumpsOf(instruction).map(stepsByLabel::get).forEach(due::add);
        if (fallsThrough(instruction)) {
          due.add(step + 1);
        }
      }
    }
    return reached;
  }

  private static Stream<Label> jumpsOf(Instruction instruction) {
    return switch (instruction) {
      case BranchInstruction branch -> Stream.of(branch.target());
      case TableSwitchInstruction table -> jumpsOf(table.cases(), table.defaultTarget());
      case LookupSwitchInstruction lookup -> jumpsOf(lookup.cases(), lookup.defaultTarget());
      default -> Stream.empty();
    };
  }

  private static Stream<Label> jumpsOf(List<SwitchCase> cases, Label otherwise) {
    return Stream.concat(cases.stream().map(SwitchCase::target), Stream.of(otherwise));
  }

  private static boolean fallsThrough(Instruction instruction) {
    return switch (instruction.opcode().kind()) {
      case RETURN, THROW_EXCEPTION, TABLE_SWITCH, LOOKUP_SWITCH -> false;
      default -> instruction.opcode() != Opcode.GOTO && instruction.opcode() != Opcode.GOTO_W;
    };
  }
}
