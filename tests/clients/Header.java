// Makes every call of cufft.h from Java, through JNA. Arrays live only for the length of a call.
import com.sun.jna.Function;
import com.sun.jna.Memory;
import com.sun.jna.NativeLibrary;
import java.util.Arrays;

public class Header {
    static final NativeLibrary CUFFT = NativeLibrary.getInstance("cufft");
    static final int C2C = 0x29, R2C = 0x2a, C2R = 0x2c, Z2Z = 0x69, D2Z = 0x6a, Z2D = 0x6c;
    static final int POINTS = 24, FORWARD = -1, INVERSE = 1, PATIENT_JIT = 1;

    static void require(boolean condition, String what) {
        if (!condition)
            throw new AssertionError(what);
    }

    /** An Object[] among the arguments is spliced in. */
    static void call(String name, Object... arguments) {
        Object[] flat = Arrays.stream(arguments)
            .flatMap(a -> Arrays.stream(a instanceof Object[] ? (Object[]) a : new Object[] {a}))
            .toArray();
        Function function = CUFFT.getFunction("cufft" + name);
        int result = function.invokeInt(flat);
        require(result == 0, "cufft" + name + " = " + result);
    }

    /** The arguments of each form of the planning calls, for 24 points. */
    static Object[] shape(String form, int type) {
        switch (form) {
        case "1d": return new Object[] {24, type, 1};
        case "2d": return new Object[] {4, 6, type};
        case "3d": return new Object[] {2, 3, 4, type};
        case "Many": return new Object[] {2, new int[] {3, 8}, null, 1, 0, null, 1, 0, type, 1};
        default: return new Object[] {1, new long[] {24}, null, 1L, 0L, null, 1L, 0L, type, 1L};
        }
    }

    static int create() {
        int[] plan = {0};
        call("Create", plan);
        return plan[0];
    }

    static int plan(String form, int type) {
        int[] plan = {0};
        long[] estimate = {0}, size = {0};
        call("Estimate" + form, shape(form, type), estimate);
        call("Plan" + form, plan, shape(form, type));
        call("GetSize", plan[0], size);
        require(size[0] <= estimate[0], "Estimate" + form);
        return plan[0];
    }

    /** A constant becomes one peak, and comes back multiplied by the number of points. */
    static void oldCalls(String form) {
        float[] x = new float[POINTS], y = new float[2 * POINTS];
        double[] u = new double[POINTS], v = new double[2 * POINTS];
        Arrays.fill(x, 1);
        Arrays.fill(u, 1);
        int[] plans = {plan(form, R2C), plan(form, C2R), plan(form, D2Z), plan(form, Z2D)};
        call("ExecR2C", plans[0], x, y);
        call("ExecD2Z", plans[2], u, v);
        require(Math.abs(y[0] - POINTS) < 1e-4 && Math.abs(v[0] - POINTS) < 1e-12, "the peak");
        call("ExecC2R", plans[1], y, x);
        call("ExecZ2D", plans[3], v, u);
        for (int i = 0; i < POINTS; i++)
            require(Math.abs(x[i] - POINTS) < 1e-4 && Math.abs(u[i] - POINTS) < 1e-12, form);
        for (int plan : plans)
            call("Destroy", plan);
    }

    /** An impulse becomes a constant. */
    static void newCalls(String form, int type) {
        int plan = create();
        long[] foretold = {0}, size = {0};
        call("SetAutoAllocation", plan, 0);
        call("GetSize" + form, plan, shape(form, type), foretold);
        call("MakePlan" + form, plan, shape(form, type), size);
        require(size[0] <= foretold[0], "GetSize" + form);
        Memory area = new Memory(size[0] + 1);
        call("SetWorkArea", plan, area);
        call("SetStream", plan, null);
        call("SetCompatibilityMode", plan, 1);
        Memory data = new Memory(16 * POINTS);
        data.clear();
        if (type == C2C) {
            data.setFloat(0, 1);
            call("ExecC2C", plan, data, data, FORWARD);
        } else {
            data.setDouble(0, 1);
            call("ExecZ2Z", plan, data, data, INVERSE);
        }
        for (int i = 0; i < POINTS; i++)
            require(Math.abs((type == C2C ? data.getFloat(8 * i) : data.getDouble(16 * i)) - 1) < 1e-6, form);
        call("Destroy", plan);
        area.clear(); // it had to outlive the plan
    }

    public static void main(String[] arguments) {
        int[] version = {0}, major = {0};
        call("GetVersion", version);
        call("GetProperty", 0, major);
        require(version[0] / 1000 == major[0], "the version");

        int plan = create();
        long[] value = {0};
        call("SetPlanPropertyInt64", plan, PATIENT_JIT, 1L);
        call("GetPlanPropertyInt64", plan, PATIENT_JIT, value);
        require(value[0] == 1, "the property");
        call("ResetPlanProperty", plan, PATIENT_JIT);
        call("Destroy", plan);

        for (String form : new String[] {"1d", "2d", "3d", "Many", "Many64"}) {
            if (!form.equals("Many64"))
                oldCalls(form);
            newCalls(form, C2C);
            newCalls(form, Z2Z);
        }
        System.out.println("passed");
    }
}
