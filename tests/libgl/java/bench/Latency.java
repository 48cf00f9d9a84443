package bench;

import static org.lwjgl.opengl.GL43.*;

import common.Screen;
import java.io.IOException;
import java.nio.IntBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.lwjgl.BufferUtils;

/**
 * Loads each program of a folder as a game does. It prints the program's name, and the nanoseconds from its first
 * glShaderSource to its link status and to the end of its first draw. A program that fails is not printed.
 */
public final class Latency {
    private static final Map<String, Integer> STAGES = Map.of(
        ".vert", GL_VERTEX_SHADER,
        ".tesc", GL_TESS_CONTROL_SHADER,
        ".tese", GL_TESS_EVALUATION_SHADER,
        ".geom", GL_GEOMETRY_SHADER,
        ".frag", GL_FRAGMENT_SHADER);
    /** Loads the classes and starts the driver's compiler, before anything is timed. */
    private static final Map<Integer, String> WARM_UP = Map.of(
        GL_VERTEX_SHADER, "void main() { gl_Position = gl_Vertex; }",
        GL_FRAGMENT_SHADER, "uniform sampler2D map; void main() { gl_FragColor = texture2D(map, gl_FragCoord.xy); }");
    private static final int BLOCK_BYTES = 1 << 16;

    private record Times(long linked, long drawn) {}

    public static void main(String[] arguments) throws IOException {
        new Screen(arguments);
        glBindVertexArray(glGenVertexArrays());
        int zeros = glGenBuffers();
        glBindBuffer(GL_UNIFORM_BUFFER, zeros);
        glBufferData(GL_UNIFORM_BUFFER, BufferUtils.createByteBuffer(BLOCK_BYTES), GL_STATIC_DRAW);
        for (int index = 0; index < glGetInteger(GL_MAX_UNIFORM_BUFFER_BINDINGS); index++) {
            glBindBufferBase(GL_UNIFORM_BUFFER, index, zeros);
        }
        load(WARM_UP);

        Path folder = Path.of(arguments[1]);
        for (String name : programNames(folder)) {
            Times times = load(read(folder, name));
            if (times != null) {
                System.out.println(name + "\t" + times.linked + "\t" + times.drawn);
            }
        }
    }

    private static List<String> programNames(Path folder) throws IOException {
        try (Stream<Path> files = Files.walk(folder)) {
            Stream<String> names = files.map(file -> folder.relativize(file).toString());
            return names.filter(name -> name.endsWith(".frag"))
                .map(name -> name.substring(0, name.lastIndexOf('.')))
                .sorted()
                .toList();
        }
    }

    private static Map<Integer, String> read(Path folder, String name) throws IOException {
        Map<Integer, String> sources = new LinkedHashMap<>();
        for (String extension : STAGES.keySet().stream().sorted().toList()) {
            Path file = folder.resolve(name + extension);
            if (Files.exists(file)) {
                sources.put(STAGES.get(extension), new String(Files.readAllBytes(file), StandardCharsets.UTF_8));
            }
        }
        return sources;
    }

    private static Times load(Map<Integer, String> sources) {
        int program = glCreateProgram();
        long start = System.nanoTime();
        boolean succeeded = link(program, sources);
        long linked = System.nanoTime() - start;
        if (succeeded) {
            glUseProgram(program);
            giveSamplersTheirOwnUnits(program);
            glDrawArrays(primitive(program, sources), 0, 6);
            glFinish();
        }
        long drawn = System.nanoTime() - start;
        glUseProgram(0);
        glDeleteProgram(program);
        return glGetError() == GL_NO_ERROR && succeeded ? new Times(linked, drawn) : null;
    }

    private static boolean link(int program, Map<Integer, String> sources) {
        for (Map.Entry<Integer, String> source : sources.entrySet()) {
            int shader = glCreateShader(source.getKey());
            glShaderSource(shader, source.getValue());
            glCompileShader(shader);
            glAttachShader(program, shader);
            glDeleteShader(shader);
            if (glGetShaderi(shader, GL_COMPILE_STATUS) == GL_FALSE) {
                return false;
            }
        }
        glLinkProgram(program);
        return glGetProgrami(program, GL_LINK_STATUS) == GL_TRUE;
    }

    /** GL refuses a draw while samplers of different types share a unit. */
    private static void giveSamplersTheirOwnUnits(int program) {
        IntBuffer size = BufferUtils.createIntBuffer(1);
        IntBuffer type = BufferUtils.createIntBuffer(1);
        int uniforms = glGetProgrami(program, GL_ACTIVE_UNIFORMS);
        int unit = 0;
        for (int index = 0; index < uniforms; index++) {
            String name = glGetActiveUniform(program, index, size, type);
            if (isSampler(type.get(0))) {
                glUniform1i(glGetUniformLocation(program, name), unit++);
            }
        }
    }

    private static boolean isSampler(int type) {
        return type >= GL_SAMPLER_1D && type <= GL_SAMPLER_2D_RECT_SHADOW
            || type >= GL_SAMPLER_1D_ARRAY && type <= GL_SAMPLER_CUBE_SHADOW
            || type >= GL_INT_SAMPLER_1D && type <= GL_UNSIGNED_INT_SAMPLER_BUFFER;
    }

    private static int primitive(int program, Map<Integer, String> sources) {
        if (sources.containsKey(GL_TESS_EVALUATION_SHADER)) {
            return GL_PATCHES;
        }
        return sources.containsKey(GL_GEOMETRY_SHADER) ? glGetProgrami(program, GL_GEOMETRY_INPUT_TYPE) : GL_TRIANGLES;
    }
}
